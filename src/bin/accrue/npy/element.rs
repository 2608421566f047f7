//! The types of number in a .npy file, which are more than the library's.

use std::fmt;
use std::str::FromStr;

use accrue::half::{bf16, f16};
use accrue::{Dtype, Value};
use anyhow::{Result, bail};
use bytemuck::pod_read_unaligned as number;
use npyz::{DType, Endianness, TypeChar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    /// .npy has no such type; the ml_dtypes package saves it as two raw bytes.
    Bf16,
    F32,
    F64,
}

struct Facts {
    element: Element,
    code: TypeChar,
    size: usize,
    /// The narrowest of the library's types that holds it.
    dtype: Dtype,
    /// NumPy's name, then others that users type.
    names: &'static [&'static str],
}

const fn facts(element: Element, code: TypeChar, size: usize, dtype: Dtype, names: &'static [&str]) -> Facts {
    Facts { element, code, size, dtype, names }
}

/// In the order of [`Element`].
static FACTS: [Facts; 13] = [
    facts(Element::Bool, TypeChar::Bool, 1, Dtype::U32, &["bool"]),
    facts(Element::I8, TypeChar::Int, 1, Dtype::I32, &["int8"]),
    facts(Element::I16, TypeChar::Int, 2, Dtype::I32, &["int16", "i16", "i2"]),
    facts(Element::I32, TypeChar::Int, 4, Dtype::I32, &["int32", "i32", "i4"]),
    facts(Element::I64, TypeChar::Int, 8, Dtype::I64, &["int64", "i64", "int"]),
    facts(Element::U8, TypeChar::Uint, 1, Dtype::U32, &["uint8"]),
    facts(Element::U16, TypeChar::Uint, 2, Dtype::U32, &["uint16", "u16", "u2"]),
    facts(Element::U32, TypeChar::Uint, 4, Dtype::U32, &["uint32", "u32", "u4"]),
    facts(Element::U64, TypeChar::Uint, 8, Dtype::U64, &["uint64", "u64", "uint"]),
    facts(Element::F16, TypeChar::Float, 2, Dtype::F16, &["float16", "f16", "f2", "half"]),
    facts(Element::Bf16, TypeChar::RawData, 2, Dtype::Bf16, &["bfloat16", "bf16"]),
    facts(Element::F32, TypeChar::Float, 4, Dtype::F32, &["float32", "f32", "f4", "single"]),
    facts(Element::F64, TypeChar::Float, 8, Dtype::F64, &["float64", "f64", "f8", "double", "float"]),
];

impl Element {
    pub fn of<T: Value>() -> Self {
        T::DTYPE.into()
    }

    fn facts(self) -> &'static Facts {
        &FACTS[self as usize]
    }

    pub fn size(self) -> usize {
        self.facts().size
    }

    /// The narrowest of the library's types that holds every value of this one.
    pub fn dtype(self) -> Dtype {
        self.facts().dtype
    }

    pub fn is_float(self) -> bool {
        self.dtype().is_float()
    }

    /// The integers that this type holds. For integers and `bool` only.
    pub fn range(self) -> std::ops::RangeInclusive<i128> {
        let bits = if self == Self::Bool { 1 } else { 8 * self.size() };
        let least = if self.facts().code == TypeChar::Int { -1 << (bits - 1) } else { 0 };
        least..=least + (1 << bits) - 1
    }

    /// The integer in `bytes`, which are in native order. For integers and `bool` only.
    #[inline]
    pub fn integer(self, bytes: &[u8]) -> i128 {
        match self {
            Self::Bool => (bytes[0] != 0).into(),
            Self::I8 => number::<i8>(bytes).into(),
            Self::I16 => number::<i16>(bytes).into(),
            Self::I32 => number::<i32>(bytes).into(),
            Self::I64 => number::<i64>(bytes).into(),
            Self::U8 => bytes[0].into(),
            Self::U16 => number::<u16>(bytes).into(),
            Self::U32 => number::<u32>(bytes).into(),
            Self::U64 => number::<u64>(bytes).into(),
            _ => unreachable!("{self} is not an integer type"),
        }
    }

    /// The nearest `f64` to the number in `bytes`, which are in native order.
    #[inline]
    pub fn float(self, bytes: &[u8]) -> f64 {
        match self {
            Self::F16 => number::<f16>(bytes).into(),
            Self::Bf16 => number::<bf16>(bytes).into(),
            Self::F32 => number::<f32>(bytes).into(),
            Self::F64 => number(bytes),
            _ => self.integer(bytes) as f64,
        }
    }

    /// The element that a header describes, and whether its bytes must be swapped.
    pub(super) fn from_numpy(dtype: &DType) -> Result<(Self, bool)> {
        let DType::Plain(plain) = dtype else {
            bail!("it holds records with named fields; save each field on its own, as np.save(path, array['name'])");
        };
        let (code, size) = (plain.type_char(), plain.size_field());
        if let Some(facts) = FACTS.iter().find(|facts| facts.code == code && facts.size as u64 == size) {
            return Ok((
                facts.element,
                ![Endianness::Irrelevant, Endianness::of_machine()].contains(&plain.endianness()),
            ));
        }
        match code {
            TypeChar::Complex => {
                bail!("it holds complex numbers; save np.stack([z.real, z.imag], axis=-1) to have both parts summed")
            }
            TypeChar::Object => bail!("it holds Python objects; save numbers, as with array.astype(np.float64)"),
            TypeChar::ByteStr | TypeChar::UnicodeStr => {
                bail!("it holds text; np.unique(array, return_inverse=True) turns labels into indices")
            }
            TypeChar::DateTime | TypeChar::TimeDelta => bail!("it holds times; save array.astype(np.int64)"),
            _ => bail!("its type, {plain}, is not supported; save array.astype(np.float64)"),
        }
    }

    pub(super) fn to_numpy(self) -> DType {
        let order = if self.size() == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
        let text = format!("{order}{}{}", self.facts().code, self.size());
        DType::Plain(text.parse().expect("each element has a NumPy type"))
    }
}

impl From<Dtype> for Element {
    fn from(dtype: Dtype) -> Self {
        let same = FACTS.iter().find(|facts| facts.dtype == dtype && facts.size == dtype.size());
        same.expect("each of the library's types is an element").element
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.facts().names[0])
    }
}

impl FromStr for Element {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.to_lowercase();
        if let Some(kind) = [("i8", "int"), ("u8", "uint")].iter().find_map(|pair| (pair.0 == name).then_some(pair.1)) {
            return Err(format!("it means 8 bytes in NumPy and 8 bits in Rust; write {kind}64 or {kind}8"));
        }
        let found = FACTS.iter().find(|facts| facts.names.contains(&name.as_str()));
        found.map(|facts| facts.element).ok_or_else(|| {
            format!("use one of {}", FACTS.iter().map(|facts| facts.names[0]).collect::<Vec<_>>().join(", "))
        })
    }
}
