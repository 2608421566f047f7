//! The planner and the shader variants, without a GPU.

use super::job::{Job, Sizes};
use super::planner::{choose, routes};
use crate::plan::profiles::{NVIDIA, PROFILES, Translator, WEBGPU};
use crate::plan::{Capabilities, Cutting, Draft};
use crate::{Dtype, Method, Op, Options, Route};
use accrue_core::Fixed;

const DTYPES: [Dtype; 8] =
    [Dtype::F16, Dtype::Bf16, Dtype::F32, Dtype::F64, Dtype::I32, Dtype::U32, Dtype::I64, Dtype::U64];

fn plan(sizes: Sizes, options: Options, device: &Capabilities) -> (Route, Draft) {
    choose(&Job::whole(sizes, &options).unwrap(), device).unwrap()
}

#[test]
fn scratch_stays_within_twice_the_job_and_bindings_within_their_limit() {
    let counts = [0, 1, 1000, 70_001, 1 << 20, 5_000_001, 1 << 26];
    for device in [WEBGPU, NVIDIA] {
        for (dtype, width) in [(Dtype::F16, 1), (Dtype::F32, 1), (Dtype::F32, 3), (Dtype::F64, 1), (Dtype::F64, 100)] {
            for (elements, cells) in counts.into_iter().flat_map(|elements| counts.map(|cells| (elements, cells))) {
                let (rows, bins) = (elements / width, cells / width);
                let (_, draft) = plan(Sizes::new(dtype, rows, bins), Options::new().width(width), &device);
                let job_bytes = 4 * rows + (rows + bins) * width * dtype.size();
                let context = format!("{rows} rows of {width} {dtype} into {bins}");
                assert!(draft.scratch_bytes() <= 2 * job_bytes as u64 + (4 << 20), "{context}");
                let plan = draft.finish(Cutting::OnePass);
                let bound = plan.passes[0].iter().flat_map(|dispatch| &dispatch.views).filter_map(|view| view.1.size);
                assert!(bound.chain(plan.scratch.values().copied()).all(|bytes| bytes <= device.binding), "{context}");
            }
        }
    }
}

#[test]
fn the_route_follows_the_sizes() {
    let route = |rows, bins| plan(Sizes::new(Dtype::F32, rows, bins), Options::new(), &NVIDIA).0;
    assert_eq!(route(10, 1000), Route::Single);
    assert_eq!(route(10_000_000, 100), Route::Workgroup);
    assert_eq!(route(100_000, 50_000), Route::Merged);
    assert_eq!(route(10_000_000, 1_000_000), Route::Partitioned);
    assert_eq!(route(10, 100_000_000), Route::Partitioned);
    assert_eq!(route(50_000_000, 20_000), Route::Banded);
    let of_rows = |device| plan(Sizes::new(Dtype::F32, 8_000_000, 1_000_000), Options::new().width(4), device).0;
    assert_eq!([of_rows(&NVIDIA), of_rows(&WEBGPU)], [Route::Banded, Route::Partitioned]);
    let of_few_bins = |options| plan(Sizes::new(Dtype::F32, 1_000_000, 50), options, &NVIDIA).0;
    let [narrow, wide] = [16, 64].map(|width| Options::new().width(width));
    let routes = [narrow, wide, wide.scratch_limit(1 << 19)].map(of_few_bins);
    assert_eq!(routes, [Route::Workgroup, Route::Grouped, Route::Workgroup]);
}

#[test]
fn own_submissions_are_cut_by_work_and_recordings_are_one_pass() {
    let (_, draft) = plan(Sizes::new(Dtype::F32, 1 << 30, 1 << 20), Options::new(), &WEBGPU);
    assert_eq!(draft.clone().finish(Cutting::OnePass).passes.len(), 1);
    let passes = draft.finish(Cutting::ByWork).passes;
    let work = passes.iter().map(|pass| pass.iter().map(|dispatch| dispatch.work).sum::<u64>());
    assert!(passes.len() >= 16 && work.max() <= Some(WEBGPU.most_work()));
}

#[test]
fn eight_storage_buffers_are_enough_and_fewer_are_refused() {
    let mut profile = PROFILES.into_iter().nth(1).unwrap();
    profile.device.storage_buffers = 8;
    let (sizes, mut translator) = (Sizes::new(Dtype::F32, 1000, 1000), Translator::default());
    for route in routes() {
        translator.check(plan(sizes, Options::new().route(route), &profile.device).1, &profile);
    }
    let job = Job::whole(sizes, &Options::new()).unwrap();
    let refusal = choose(&job, &Capabilities { storage_buffers: 4, ..WEBGPU }).unwrap_err();
    assert!(refusal.to_string().contains("default limits"));
}

/// Every combination of type, reduction and method that has a meaning, with a result type.
fn reductions() -> Vec<(Dtype, Dtype, Options)> {
    let sum = Options::new();
    let mut all = vec![
        (Dtype::F32, Dtype::F32, sum.method(Method::Float)),
        (Dtype::F32, Dtype::F32, sum.method(Method::Cas)),
        (Dtype::F32, Dtype::I64, sum.op(Op::Count)),
        (Dtype::F32, Dtype::F64, sum),
        (Dtype::I32, Dtype::I64, sum),
    ];
    for dtype in DTYPES {
        let mut options = vec![sum, sum.op(Op::Mean), sum.op(Op::Min), sum.op(Op::Max).positions(true)];
        if dtype.is_float() {
            options.extend([Fixed::bits32(), Fixed::bits64().step(0.1)].map(|fixed| sum.method(Method::Fixed(fixed))));
        } else {
            options.push(sum.wrapping(true));
        }
        all.extend(options.into_iter().map(|options| (dtype, options.op.result_type(dtype), options)));
    }
    all
}

#[test]
fn every_shader_variant_validates_translates_and_fits_each_profile() {
    let mut translator = Translator::default();
    for (number, (values, result, options)) in reductions().into_iter().enumerate() {
        let sizes = |rows, bins| Sizes::new(values, rows, bins).result(result);
        let mut jobs: Vec<_> = routes().map(|route| (sizes(1000, 5000), options.route(route))).collect();
        jobs.push((sizes(1 << 22, 1 << 24).onto(true), options));
        if options.op == Op::Sum {
            jobs.push((sizes(1000, 5), options.route(Route::Workgroup)));
            jobs.extend([3, 100].map(|width| (sizes(1 << 22, 1 << 14).index(Dtype::I64), options.width(width))));
        }
        // The defaults take every reduction. The others take those of `f32`, and the rest in turns.
        let others = PROFILES.len() - 1;
        let takes = |at: &usize| *at == 0 || values == Dtype::F32 || *at == 1 + number % others;
        for profile in (0..=others).filter(takes).map(|at| &PROFILES[at]) {
            for &(sizes, options) in &jobs {
                translator.check(plan(sizes, options, &profile.device).1, profile);
            }
        }
    }
    assert!(translator.variants() > 400, "only {} variants", translator.variants());
}
