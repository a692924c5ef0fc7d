//! Stable sorts: a radix sort by bytes in three forms, and a network for short arrays.

mod batches;
pub(super) mod job;
pub(super) mod key;
mod onesweep;
mod tuning;

use ferry_runtime::support::invalid;
use job::{Job, Pairs};

use super::raw::Raw;
use super::stored::Stored;
use super::{Array, ArrayElement};
use crate::{Result, ScalarType};

/// The direction of a sort. NaNs come last in both, and -0.0 equals 0.0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// The least first.
    #[default]
    Ascending,
    /// The greatest first.
    Descending,
}

impl<T: ArrayElement> Array<T> {
    /// Sorts it in place. Equal elements keep their order, and every element keeps its bits.
    pub fn sort(&self, order: Order) -> Result<()> {
        let pairs = Pairs { keys: self.raw.stored()?, values: None };
        Job::new(self.queue(), pairs.clone(), pairs, order).run()
    }

    /// As [`sort`](Self::sort), into a new array.
    pub fn sorted(&self, order: Order) -> Result<Self> {
        let from = Pairs { keys: self.raw.stored()?, values: None };
        let sorted = Stored::uninitialised(self.queue(), self.raw.ty, self.len())?;
        Job::new(self.queue(), from, Pairs { keys: sorted.clone(), values: None }, order).run()?;
        Ok(Self::from_raw(Raw::new(self.queue(), sorted)))
    }

    /// The index of each element of the sorted array. Those of equal elements rise.
    pub fn argsort(&self, order: Order) -> Result<Array<i64>> {
        let from = Pairs { keys: self.raw.stored()?, values: None };
        let indices = Stored::uninitialised(self.queue(), ScalarType::I64, self.len())?;
        // The last pass writes no keys, so two passes need no second place for them.
        let room = if self.raw.ty.bytes() > 2 { self.len() } else { 0 };
        let keys = Stored::uninitialised(self.queue(), self.raw.ty, room)?;
        Job::new(self.queue(), from, Pairs { keys, values: Some(indices.clone()) }, order).run()?;
        Ok(Array::from_raw(Raw::new(self.queue(), indices)))
    }

    /// Sorts this array of keys in place, and moves each of `values` along with its key.
    pub fn sort_by_key<V: ArrayElement>(&self, values: &Array<V>, order: Order) -> Result<()> {
        self.raw.require_same_device(&values.raw)?;
        let (keys, values) = (self.raw.stored()?, values.raw.stored()?);
        if keys.len != values.len {
            return Err(invalid(format!("there are {} keys and {} values", keys.len, values.len)));
        }
        if keys.coincides(&values) {
            return self.sort(order);
        }
        if keys.overlaps(&values) {
            return Err(invalid("the keys and the values overlap, and both are to be written"));
        }
        let pairs = Pairs { keys, values: Some(values) };
        Job::new(self.queue(), pairs.clone(), pairs, order).run()
    }
}
