//! Plans with a feed, without a GPU.

use accrue_core::listing::Listing;

use super::{Feed, Indices, draft_listing};
use crate::plan::Place;
use crate::plan::profiles::{NVIDIA, PROFILES, Translator, WEBGPU};
use crate::scatter::tuning::Tuning;
use crate::scatter::{Job, Sizes};
use crate::{Dtype, Op, Options};

const INTEGERS: Indices = Indices { array: Place::given("integers").at(0), dtype: Dtype::I64 };
const WEIGHED: Feed =
    Feed { gather: Some(INTEGERS), weights: Some(Place::given("weights").at(0)), listing: None, sources: 50_000 };

#[test]
fn every_kernel_translates_and_fits_each_profile() {
    let (mut translator, (rows, bins)) = (Translator::default(), (1 << 20, 9000));
    let kinds =
        [(Dtype::F32, 8, Op::Sum), (Dtype::F64, 1, Op::Mean), (Dtype::Bf16, 3, Op::Max), (Dtype::F16, 1, Op::Sum)];
    for (number, profile) in PROFILES.iter().enumerate() {
        let (dtype, width, op) = kinds[number % kinds.len()];
        let job = Job::whole(Sizes::new(dtype, rows, bins), &Options::new().width(width).op(op)).unwrap();
        let listing =
            Listing { lists_rows: number % 3 == 1, ..Listing::by_index(rows as u64, bins as u64, true).unwrap() };
        translator.check(draft_listing(listing, INTEGERS, Some(INTEGERS), &profile.device).unwrap(), profile);
        let feed = if number % 2 == 0 { Feed { gather: None, listing: Some(listing), ..WEIGHED } } else { WEIGHED };
        translator.check(feed.draft(&job, &profile.device).unwrap(), profile);
    }
}

#[test]
fn scratch_is_a_few_words_for_each_row_at_any_width() {
    let rows = 4_000_000;
    for width in [1, 16, 128, 1024] {
        let job = Job::whole(Sizes::new(Dtype::F32, rows, 100_000), &Options::new().width(width)).unwrap();
        let bytes = WEIGHED.draft(&job, &NVIDIA).unwrap().scratch_bytes();
        assert!(bytes <= 7 * 4 * rows as u64, "{bytes} bytes at width {width}");
    }
}

#[test]
fn values_that_just_fill_two_bindings_need_no_accumulator_of_every_bin() {
    let job = Job::whole(Sizes::new(Dtype::F32, 1 << 16, 8192), &Options::new().width(1024)).unwrap();
    assert!(super::memory::fit(&job, &Feed::NONE, &Tuning::new(&WEBGPU), job.budget).unwrap().pooled);
}

#[test]
fn a_chunk_of_more_values_fills_both_bindings() {
    let job = Job::whole(Sizes::new(Dtype::F32, 180_000, 8192), &Options::new().width(1024)).unwrap();
    let grouping = super::memory::fit(&job, &Feed::NONE, &Tuning::new(&WEBGPU), job.budget).unwrap();
    assert_eq!(grouping.shape.chunks(&job), 3);
}

#[test]
fn a_chunk_takes_one_binding_where_the_tables_of_two_do_not_fit() {
    let options = Options::new().width(4).scratch_limit(102 << 20);
    let job = Job::whole(Sizes::new(Dtype::F32, 10_000_000, 4_000_000), &options).unwrap();
    let draft = Feed { gather: None, sources: 0, ..WEIGHED }.draft(&job, &WEBGPU).unwrap();
    assert!(draft.scratch_bytes() <= 102 << 20);
}
