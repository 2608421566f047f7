//! Every public item, used as its release declared it. If these files stop compiling, so would a user's program.
//! Each release adds a file, and changes none.

#![allow(dead_code, deprecated, clippy::all)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use accrue::*;

// One item a line, so that they read as listings.
#[rustfmt::skip]
mod v0_1_0;
#[rustfmt::skip]
mod v0_1_1;
