//! Gathering and weighing inside the scatter, and rows that are grouped once.

use accrue::half::{bf16, f16};
use accrue::wgpu::CommandEncoder;
use accrue::{Dtype, Engine, Error, Gpu, Groups, Op, Options, OutOfRange, Output, Place, Scatter, Span, Value};

use crate::support::data::Random;
use crate::support::devices::{CORE, FULL, TINY, engines};
use crate::support::oracle::{Problem, format};
use crate::support::{assert_same_bits, bits, from_bits};

/// The product by the processor, which is exact in `f64` for the shorter types.
fn times<T: Value + Into<f64>>(a: T, b: T) -> T {
    let product = a.into() * b.into();
    if T::DTYPE == Dtype::F64 {
        return from_bits(product.to_bits());
    }
    Problem::new(&[0], &[product], 1).extremes(Op::Max, a).0[0]
}

struct Graph<T> {
    indices: Vec<u32>,
    sources: Vec<u32>,
    values: Vec<T>,
    weights: Vec<T>,
    width: usize,
}

const BINS: usize = 90;

impl<T: Value + Into<f64>> Graph<T> {
    /// With products that are ordinary, near either end of the range, and anywhere with infinities and NaN.
    fn kinds(rows: usize, nodes: usize, width: usize) -> Vec<Self> {
        let (mut random, top) = (Random(width as u64), (1 << format(T::DTYPE).unwrap().0) - 2);
        let mut graph = |centre: Option<u32>| {
            let mut numbers = |count| match centre {
                Some(centre) => random.near(count, centre, 6 + format(T::DTYPE).unwrap().1 / 2),
                None => random.cancelling(count, 9, 1).1,
            };
            let (values, weights) = (numbers(nodes * width), numbers(rows));
            let sources = (0..rows).map(|_| random.below(nodes) as u32).collect();
            Self { indices: random.indices(rows, BINS), sources, values, weights, width }
        };
        [Some(top / 2 + 3), Some(top / 4 + 4), Some(top - top / 4 + 3), None].map(&mut graph).into()
    }

    fn expected(&self, op: Op, weighs: bool, initial: Option<&[T]>) -> Vec<T> {
        let row = |(&source, &weight): (&u32, &T)| {
            let values = &self.values[source as usize * self.width..][..self.width];
            values.iter().map(move |&value| if weighs { times(value, weight) } else { value })
        };
        let products: Vec<T> = self.sources.iter().zip(&self.weights).flat_map(row).collect();
        Problem { initial, ..Problem::new(&self.indices, &products, BINS) }.reduced(op)
    }
}

fn on_slices<T: Value + Into<f64>>(op: Op, width: usize, weighs: bool) {
    for (number, graph) in Graph::<T>::kinds(900, 200, width).iter().enumerate() {
        let (groups, expected) = (
            Groups::new(&graph.indices, BINS).unwrap().gather(&graph.sources).unwrap(),
            graph.expected(op, weighs, None),
        );
        for (name, engine) in &engines()[..2 + usize::from(T::DTYPE == Dtype::F64)] {
            let (weights, options) = (weighs.then_some(&graph.weights[..]), Options::new().op(op).width(width));
            let found = engine.reduce::<T, T>(&groups, &graph.values, weights, &options).unwrap();
            assert_eq!(found.status.place() == Some(Place::Cpu), *name == "cpu");
            assert_same_bits(
                &found.values,
                &expected,
                &format!("graph {number} of {} on {name}, {options:?}", T::DTYPE),
            );
        }
    }
}

#[test]
fn the_bits_are_those_of_a_scatter_of_the_products() {
    on_slices::<f32>(Op::Sum, 4, true);
    on_slices::<f32>(Op::Max, 1, true);
    on_slices::<f64>(Op::Sum, 1, true);
    on_slices::<f16>(Op::Mean, 4, true);
    on_slices::<bf16>(Op::Min, 3, true);
    on_slices::<f64>(Op::Mean, 2, false);
}

/// Fractions that are a few bits from none, a third or all make ties, near ties, and products next to a power of two.
fn check_single_products<T: Value + Into<f64>>(width: usize) {
    let (rows, mut random, (exponent_bits, fraction)) = (6000, Random(5), format(T::DTYPE).unwrap());
    let mut number = |_| {
        let pattern = [0, u64::MAX / 3, u64::MAX][random.below(3)] >> (64 - fraction);
        let flips = (0..random.below(4)).fold(0, |flips, _| flips | 1 << random.below(fraction as usize));
        from_bits::<T>(random.next() >> (63 - exponent_bits) << fraction | pattern ^ flips)
    };
    let [values, weights] = [rows * width, rows].map(|count| (0..count).map(&mut number).collect::<Vec<_>>());
    let indices: Vec<_> = (0..rows as u32).collect();
    let products: Vec<_> = values.iter().enumerate().map(|(at, &value)| times(value, weights[at / width])).collect();
    let expected: Vec<T> = Problem::new(&indices, &products, rows).sums();
    let (groups, options) = (Groups::new(&indices, rows).unwrap(), Options::new().width(width));
    for (name, engine) in engines() {
        let found = engine.reduce::<T, T>(&groups, &values, Some(&weights), &options).unwrap();
        assert_same_bits(&found.values, &expected, &format!("{} on {name}", T::DTYPE));
    }
}

#[test]
fn products_round_to_nearest_even() {
    check_single_products::<f32>(4);
    check_single_products::<f16>(1);
    check_single_products::<bf16>(1);
    check_single_products::<f64>(1);
}

fn submit<T>(gpu: &Gpu, record: impl FnOnce(&mut CommandEncoder) -> accrue::Result<T>) -> T {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let outcome = record(&mut encoder).unwrap();
    gpu.queue().submit([encoder.finish()]);
    outcome
}

/// In one call and by groups, with 64-bit sources, onto initial values, and with padded rows.
fn on_buffers(gpu: &Gpu, graph: &Graph<f32>, op: Op, by_groups: bool) {
    let Graph { indices, sources, values, weights, width } = graph;
    let padded: Vec<_> = values.chunks(*width).flat_map(|row| [row, &[f32::NAN]].concat()).collect();
    let (rows, initial) = (indices.len(), Random(1).ordinary::<f32>(BINS * width));
    let sources = gpu.upload(&sources.iter().map(|&source| source.into()).collect::<Vec<i64>>()).unwrap();
    let (indices, [values, weights, sums]) =
        (gpu.upload(indices).unwrap(), [&padded, weights, &initial].map(|it| gpu.upload(it).unwrap()));
    let (indices, sources) = (Span::of::<u32>(&indices, rows), Some(Span::of::<i64>(&sources, rows)));
    let (values, weights) = (Span::of::<f32>(&values, padded.len() - 1), Some(Span::of::<f32>(&weights, rows)));
    let sums = Span::of::<f32>(&sums, initial.len());
    let scatter = Scatter::new(gpu, &Options::new().op(op).width(*width).stride(width + 1)).unwrap();
    submit(gpu, |encoder| {
        if !by_groups {
            return scatter.record_gathered(encoder, indices, sources, values, weights, Output::onto(sums));
        }
        let groups = scatter.record_groups(encoder, indices, sources, BINS)?;
        scatter.record_reduce(encoder, &groups, values, weights, Output::onto(sums))
    });
    scatter.status().unwrap();
    assert_same_bits(
        &gpu.download(sums).unwrap(),
        &graph.expected(op, true, Some(&initial)),
        &format!("{op:?} {by_groups}"),
    );
}

#[test]
fn buffers_give_the_same_bits() {
    for (number, graph) in Graph::kinds(900, 200, 3).iter().enumerate() {
        on_buffers(&CORE, graph, Op::Sum, number % 2 == 0);
    }
}

#[test]
fn values_and_rows_may_outgrow_their_bindings() {
    let (many_values, many_rows) = (&Graph::kinds(900, 20_000, 3)[0], &Graph::kinds(20_000, 9000, 3)[0]);
    on_buffers(&TINY, many_values, Op::Mean, true);
    on_buffers(&TINY, many_values, Op::Min, false);
    on_buffers(&TINY, many_rows, Op::Mean, false);
    // Past the largest buffer, slices go to the CPU.
    let groups = Groups::from_offsets(&[0, 2]).unwrap().gather(&[0, 299_999]).unwrap();
    let found =
        Engine::from(TINY.clone()).reduce::<f32, f32>(&groups, &vec![1.5; 300_000], None, &Options::new()).unwrap();
    assert_eq!((found.values, found.status.place()), (vec![3.0], Some(Place::Cpu)));
}

#[test]
fn a_group_may_be_empty_or_hold_every_row() {
    let (rows, mut random) = (70_000, Random(3));
    let (values, weights) = (random.ordinary::<f64>(rows), random.ordinary::<f64>(rows));
    let products: Vec<_> = values.iter().zip(&weights).map(|(value, weight)| value * weight).collect();
    let expected: Vec<f64> = Problem::new(&vec![1; rows], &products, 3).sums();
    for groups in [Groups::from_offsets(&[0, 0, rows, rows]), Groups::new(&vec![1_u8; rows], 3)].map(Result::unwrap) {
        for (name, engine) in &engines()[..2] {
            let found = engine.reduce::<f64, f64>(&groups, &values, Some(&weights), &Options::new()).unwrap();
            assert_same_bits(&found.values, &expected, name);
        }
    }
    for (_, engine) in &engines()[..2] {
        let reduce = |groups: Groups| engine.reduce::<f64, f32>(&groups, &[], None, &Options::new()).unwrap().values;
        assert!(reduce(Groups::from_offsets(&[0]).unwrap()).is_empty());
        assert_eq!(reduce(Groups::new(&[0; 0], 2).unwrap()).into_iter().map(bits).collect::<Vec<_>>(), [0, 0]);
    }
}

#[test]
fn slices_that_do_not_fit_together_are_refused() {
    let reduce = |groups: accrue::Result<Groups>, weights: Option<&[f32]>| {
        Engine::cpu().reduce::<f32, f32>(&groups?, &[1.0, 2.0, 4.0], weights, &Options::new()).map(|found| found.values)
    };
    let gathering = |sources: &[i64]| Groups::new(&[0, 0], 1)?.gather(sources);
    assert!(matches!(reduce(gathering(&[0, 3]), None), Err(Error::SourceOutOfRange { position: Some(1) })));
    assert!(matches!(gathering(&[-1, 0]), Err(Error::SourceOutOfRange { position: Some(0) })));
    assert!(matches!(gathering(&[1 << 32, 0]), Err(Error::SourceOutOfRange { .. })));
    assert!(matches!(gathering(&[0]), Err(Error::LengthMismatch { .. })));
    assert!(matches!(reduce(gathering(&[0, 1]), Some(&[1.0])), Err(Error::LengthMismatch { .. })));
    assert!(matches!(Groups::new(&[0, 1], 1), Err(Error::IndexOutOfRange { position: 1, count: 1 })));
    assert!(matches!(Groups::from_offsets(&[0, 2, 1]), Err(Error::BadOffsets { position: Some(2) })));
    assert!(matches!(Groups::from_offsets(&[-1, 2]), Err(Error::BadOffsets { position: Some(0) })));
    assert!(matches!(reduce(Groups::from_offsets(&[0, 4]), None), Err(Error::BadOffsets { .. })));
    assert!(matches!(Groups::from_offsets(&[0, 2]).unwrap().gather(&[0]), Err(Error::BadOffsets { .. })));
    assert_eq!(reduce(Groups::from_offsets(&[1, 2]), Some(&[7.0, 3.0, 7.0])).unwrap(), [6.0]);
    assert_eq!(reduce(Groups::dropping(&[0, 5, 0], 1), None).unwrap(), [5.0]);
    let integers = Engine::cpu().reduce::<i32, i32>(&gathering(&[0, 0]).unwrap(), &[1], None, &Options::new());
    assert!(integers.unwrap_err().to_string().contains("convert the values to floats"));
}

#[test]
fn the_gpu_reports_bad_offsets_and_sources() {
    let gpu = &*FULL;
    let (values, sums) = (gpu.upload(&[1.0_f32, 2.0, 4.0]).unwrap(), gpu.upload(&[9.0_f32; 2]).unwrap());
    let (values, sums) = (Span::of::<f32>(&values, 3), Span::of::<f32>(&sums, 2));
    let reduce = |offsets: [i32; 3], sources: [i32; 3]| {
        let [offsets, sources] = [offsets, sources].map(|numbers| gpu.upload(&numbers).unwrap());
        let [maker, user] =
            [(); 2].map(|()| Scatter::new(gpu, &Options::new().out_of_range(OutOfRange::Drop)).unwrap());
        let groups = submit(gpu, |encoder| {
            maker.record_offsets(encoder, Span::of::<i32>(&offsets, 3), Some(Span::of::<i32>(&sources, 3)), 3)
        });
        submit(gpu, |encoder| user.record_reduce(encoder, &groups, values, None, Output::overwrite(sums)));
        (maker.status().is_ok(), user.status().map(|_| gpu.download::<f32>(sums).unwrap()))
    };
    assert!(matches!(reduce([0, 1, 3], [2, 0, 1]), (true, Ok(sums)) if sums == [4.0, 3.0]));
    for offsets in [[0, 2, 1], [0, 1, 4], [-1, 1, 3]] {
        assert!(matches!(reduce(offsets, [2, 0, 1]), (false, Err(Error::BadOffsets { .. }))));
    }
    for sources in [[2, 0, 3], [-1, 0, 1]] {
        assert!(matches!(reduce([0, 1, 3], sources), (true, Err(Error::SourceOutOfRange { .. }))));
    }
}
