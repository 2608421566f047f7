//! The planner and the shader variants, without a GPU.

use std::collections::HashSet;

use wgpu::{Features, Limits};

use super::job::Job;
use super::passes::{Params, Stage};
use super::plan::Plan;
use super::programs::program;
use crate::gpu::translate::translate_everywhere;
use crate::{Dtype, Fixed, Method, Op, Options, Route, Sizes};

const ROUTES: [Route; 5] = [Route::Direct, Route::Workgroup, Route::Cached, Route::Merged, Route::Partitioned];
const DTYPES: [Dtype; 8] =
    [Dtype::F16, Dtype::Bf16, Dtype::F32, Dtype::F64, Dtype::I32, Dtype::U32, Dtype::I64, Dtype::U64];

fn large_limits() -> Limits {
    Limits {
        max_compute_workgroup_storage_size: 48 << 10,
        max_compute_invocations_per_workgroup: 1024,
        max_compute_workgroup_size_x: 1024,
        max_storage_buffer_binding_size: 1 << 31,
        max_buffer_size: 1 << 36,
        ..Limits::default()
    }
}

fn plan(sizes: Sizes, options: Options, limits: &Limits, features: Features) -> Plan {
    Plan::new(&Job::whole(sizes, &options).unwrap(), limits, features).unwrap()
}

#[test]
fn scratch_stays_within_twice_the_job_and_bindings_within_their_limit() {
    let counts = [0, 1, 1000, 70_001, 1 << 20, 5_000_001, 1 << 26];
    for limits in [Limits::default(), large_limits()] {
        for (dtype, width) in [(Dtype::F16, 1), (Dtype::F32, 1), (Dtype::F32, 3), (Dtype::F64, 1), (Dtype::F64, 100)] {
            for (elements, cells) in counts.into_iter().flat_map(|elements| counts.map(|cells| (elements, cells))) {
                let (rows, bins) = (elements / width, cells / width);
                let plan = plan(Sizes::new(dtype, rows, bins), Options::new().width(width), &limits, Features::all());
                let job_bytes = 4 * rows + (rows + bins) * width * dtype.size();
                let context = format!("{rows} rows of {width} {dtype} into {bins}");
                assert!(plan.scratch_bytes() <= 2 * job_bytes as u64 + (4 << 20), "{context}");
                let windows = plan.passes.iter().map(|pass| &pass.windows);
                let bound =
                    windows.flat_map(|all| [&all.index, &all.values, &all.result]).map(|bytes| bytes.end - bytes.start);
                let largest = bound.chain(plan.shape.scratch()).max().unwrap();
                assert!(largest <= limits.max_storage_buffer_binding_size, "{context}");
            }
        }
    }
}

#[test]
fn no_piece_is_too_long_and_the_pool_holds_every_partition_that_is_cut() {
    let counts = [1, 1000, 70_001, 5_000_001, 1 << 25];
    for (limits, width) in [(Limits::default(), 1), (large_limits(), 1), (large_limits(), 64)] {
        for (rows, cells) in counts.into_iter().flat_map(|rows| counts.map(|cells| (rows, cells))) {
            let options = Options::new().width(width).route(Route::Partitioned);
            let sizes = Sizes::new(Dtype::F32, rows, cells.div_ceil(width));
            let shape = plan(sizes, options, &limits, Features::empty()).shape;
            let (split, bins) = (shape.partitioning.unwrap(), shape.bins_at_once());
            let cut = split.cut(shape.chunk_rows, bins);
            let shortest_cut = cut.whole_rows + 1;
            assert!(shortest_cut + cut.piece_rows / 2 >= 2 * cut.piece_rows, "one piece would not be pooled: {cut:?}");
            assert!(cut.whole_rows.max(cut.piece_rows) < 2 * split.most_piece_rows, "{cut:?}");
            let most_cut = (shape.chunk_rows / shortest_cut).min(split.parts(bins));
            assert!(!split.pooled || most_cut << split.part_bits <= shape.stored_bins, "{cut:?}");
        }
    }
}

#[test]
fn thin_partitions_are_doubled_only_while_the_pool_fits() {
    let split = |dtype, rows, bins| {
        plan(Sizes::new(dtype, rows, bins), Options::new(), &Limits::default(), Features::empty()).shape.partitioning
    };
    let [thin, full] = [1 << 18, 1 << 23].map(|rows| split(Dtype::F32, rows, 1 << 22).unwrap());
    assert_eq!(thin.part_bits, full.part_bits + 1);
    assert!(split(Dtype::F64, 1 << 22, 1 << 22).unwrap().pooled);
}

#[test]
fn the_route_follows_the_sizes() {
    let route = |rows, bins| {
        plan(Sizes::new(Dtype::F32, rows, bins), Options::new(), &large_limits(), Features::empty()).shape.route
    };
    assert_eq!(route(10, 1000), Route::Direct);
    assert_eq!(route(10_000_000, 100), Route::Workgroup);
    assert_eq!(route(100_000, 50_000), Route::Merged);
    assert_eq!(route(10_000_000, 1_000_000), Route::Partitioned);
    assert_eq!(route(10, 100_000_000), Route::Partitioned);
}

#[test]
fn too_few_storage_buffers_are_refused() {
    let job = Job::whole(Sizes::new(Dtype::F32, 1, 1), &Options::new()).unwrap();
    let refusal = Plan::new(&job, &Limits::downlevel_defaults(), Features::empty()).unwrap_err();
    assert!(refusal.to_string().contains("default limits"));
}

#[test]
fn params_match_the_shader() {
    let plan = plan(Sizes::new(Dtype::F32, 1, 1), Options::new(), &Limits::default(), Features::empty());
    let module = naga::front::wgsl::parse_str(&program(&plan.shape, Stage::Direct).source.text()).unwrap();
    let params = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Params")).unwrap().1;
    let naga::TypeInner::Struct { members, .. } = &params.inner else { panic!("Params is no struct") };
    let members: Vec<_> = members.iter().map(|member| format!("{}: 0", member.name.as_ref().unwrap())).collect();
    assert_eq!(format!("{:?}", Params::default()), format!("Params {{ {} }}", members.join(", ")));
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
fn every_shader_variant_validates_and_translates() {
    let mut seen = HashSet::new();
    for (values, result, options) in reductions() {
        let sizes = |rows, bins| Sizes::new(values, rows, bins).result(result);
        let mut jobs: Vec<_> = ROUTES.iter().map(|&route| (sizes(1000, 5000), options.route(route))).collect();
        jobs.push((sizes(1 << 22, 1 << 24).onto(true), options));
        if options.op == Op::Sum {
            jobs.push((sizes(1000, 5), options.route(Route::Workgroup)));
            jobs.extend([3, 100].map(|width| (sizes(1 << 22, 1 << 14).index(Dtype::I64), options.width(width))));
        }
        for (sizes, options) in jobs {
            for features in [Features::empty(), Features::all()] {
                let plan = plan(sizes, options, &Limits::default(), features);
                for pass in &plan.passes {
                    let program = program(&plan.shape, pass.stage);
                    if seen.insert(program.clone()) {
                        let workgroup_bytes =
                            translate_everywhere(&program.source.text(), plan.shape.job.layout.native);
                        assert!(workgroup_bytes <= Limits::default().max_compute_workgroup_storage_size, "{program:?}");
                    }
                }
            }
        }
    }
    assert!(seen.len() > 400, "only {} variants", seen.len());
}
