//! Saved states. A file is the library's format, after one line of text if that format cannot tell
//! the type or the shape of the values.

use std::fmt;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use accrue::State;
use anyhow::{Context, Result, ensure};

use crate::npy::{Element, shape_text};

const FORM_WORD: &str = "accrue-values";

/// The type of the values, and the shape of one row of them.
#[derive(Clone, PartialEq, Eq)]
pub struct Form {
    pub element: Element,
    pub row_shape: Vec<usize>,
}

impl Form {
    /// A count reads no values, and its state says `u32`.
    pub const COUNT: Self = Self { element: Element::U32, row_shape: Vec::new() };

    pub fn width(&self) -> usize {
        self.row_shape.iter().product()
    }

    fn implied_by(state: &State) -> Self {
        let row_shape = if state.width() == 1 { Vec::new() } else { vec![state.width()] };
        Self { element: state.dtype().into(), row_shape }
    }

    fn to_line(&self) -> String {
        let lengths: String = self.row_shape.iter().map(|length| format!(" {length}")).collect();
        let text = format!("{FORM_WORD} {}{lengths}", self.element);
        format!("{text} {:08x}\n", crc32fast::hash(text.as_bytes()))
    }

    fn from_line(line: &[u8]) -> Option<Self> {
        let words: Vec<_> = str::from_utf8(line).ok()?.split(' ').collect();
        let [_, element, lengths @ .., _checksum] = &words[..] else { return None };
        let row_shape = lengths.iter().map(|length| length.parse().ok()).collect::<Option<_>>()?;
        Some(Self { element: element.parse().ok()?, row_shape }).filter(|form| form.to_line().as_bytes() == line)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} in rows of shape {}", self.element, shape_text(&self.row_shape))
    }
}

pub fn write(out: &mut dyn Write, form: &Form, state: &State) -> Result<()> {
    if *form != Form::implied_by(state) {
        out.write_all(form.to_line().as_bytes())?;
    }
    Ok(out.write_all(&state.to_bytes())?)
}

pub fn read(path: &Path) -> Result<(Form, State)> {
    let read = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        Read::by_ref(&mut file).take(6).read_to_end(&mut bytes)?;
        ensure!(bytes != b"\x93NUMPY", "it is a .npy file, not a state; make one with `accrue scatter --save-state`");
        file.read_to_end(&mut bytes)?;
        if !bytes.starts_with(FORM_WORD.as_bytes()) {
            let state = State::from_bytes(&bytes)?;
            return Ok((Form::implied_by(&state), state));
        }
        let damaged = "not a usable saved state: its first line is cut short or damaged; copy or save it again";
        let (line, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').context(damaged)? + 1);
        let (form, state) = (Form::from_line(line).context(damaged)?, State::from_bytes(rest)?);
        ensure!(form.element.dtype() == state.dtype() && form.width() == state.width(), damaged);
        Ok((form, state))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
