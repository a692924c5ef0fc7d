//! The range of work-items that a launch covers.

use std::time::Duration;

use crate::error::{Error, Result};

/// One to three numbers, made from an integer, an array or a slice: `1024`, `[640, 480]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    dimensions: usize,
    numbers: [u64; 3],
    /// The least number if it is below 1, so that the launch can report it.
    least: i64,
}

/// The work-items of a launch. An [`Extent`] converts to a grid of that size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    global: Extent,
    local: Option<Extent>,
    offset: Option<Extent>,
    pub(crate) is_unsliced: bool,
    /// Roughly how long the launch takes, where Ferry's own algorithms know.
    pub(crate) expected: Option<Duration>,
}

/// A grid whose numbers make sense, padded to three dimensions.
pub(crate) struct Shape {
    pub dimensions: u32,
    pub global: [u64; 3],
    pub local: Option<[u64; 3]>,
    pub offset: [u64; 3],
}

impl Grid {
    /// A grid with this many items along each dimension. With none, a launch does nothing.
    pub fn new(global: impl Into<Extent>) -> Self {
        Self {
            global: global.into(),
            local: None,
            offset: None,
            is_unsliced: false,
            expected: None,
        }
    }

    /// Sets the size of a work-group, which Ferry chooses otherwise. It need not divide the
    /// grid: the last group is then smaller.
    #[must_use]
    pub fn local(self, size: impl Into<Extent>) -> Self {
        Self { local: Some(size.into()), ..self }
    }

    /// Sets the global id of the first item.
    #[must_use]
    pub fn offset(self, first: impl Into<Extent>) -> Self {
        Self { offset: Some(first.into()), ..self }
    }

    /// Keeps the scheduler from cutting the launch into slices, for a kernel whose groups wait for
    /// one another. Once it has started, it cannot be cancelled, and other work may wait for it.
    #[must_use]
    pub fn unsliced(self) -> Self {
        Self { is_unsliced: true, ..self }
    }

    #[inline]
    pub(crate) fn shape(&self, size_type_bits: u32) -> Result<Shape> {
        let dimensions = self.global.dimensions;
        if !(1..=3).contains(&dimensions) {
            return Err(Error::invalid(format!("a grid has 1 to 3 dimensions, not {dimensions}")));
        }
        let global = self.global.padded("global size", dimensions, 0, 1)?;
        let local = match &self.local {
            Some(local) => Some(local.padded("local size", dimensions, 1, 1)?),
            None => None,
        };
        let offset = match &self.offset {
            Some(offset) => offset.padded("offset", dimensions, 0, 0)?,
            None => [0; 3],
        };
        for (&size, &first) in global.iter().zip(&offset) {
            let largest = u128::from(size).max((u128::from(first) + u128::from(size)).max(1) - 1);
            if largest >> size_type_bits != 0 {
                return Err(Error::invalid(format!(
                    "{size} items from id {first} on do not fit in size_t, which has \
                     {size_type_bits} bits on this device"
                )));
            }
        }
        Ok(Shape { dimensions: dimensions as u32, global, local, offset })
    }
}

impl Extent {
    #[inline]
    fn padded(&self, what: &str, dimensions: usize, least: i64, padding: u64) -> Result<[u64; 3]> {
        if self.dimensions != dimensions || self.least < least {
            return Err(self.refusal(what, dimensions));
        }
        Ok([0, 1, 2].map(|d| if d < dimensions { self.numbers[d] } else { padding }))
    }

    #[cold]
    fn refusal(&self, what: &str, dimensions: usize) -> Error {
        Error::invalid(match self.dimensions {
            given if given == dimensions => format!("the {what} cannot be {}", self.least),
            given => {
                format!("the {what} has {given} dimension(s), and the global size has {dimensions}")
            }
        })
    }
}

impl<T: Into<Extent>> From<T> for Grid {
    fn from(global: T) -> Self {
        Self::new(global)
    }
}

macro_rules! extents {
    ($($integer:ty),*) => {$(
        impl From<&[$integer]> for Extent {
            fn from(given: &[$integer]) -> Self {
                let numbers = std::array::from_fn(|d| given.get(d).map_or(0, |&n| n as u64));
                let least = given.iter().map(|&n| (n as i128).min(1) as i64).min().unwrap_or(1);
                Self { dimensions: given.len(), numbers, least }
            }
        }

        impl<const N: usize> From<[$integer; N]> for Extent {
            fn from(given: [$integer; N]) -> Self {
                given.as_slice().into()
            }
        }

        impl From<$integer> for Extent {
            fn from(given: $integer) -> Self {
                [given].into()
            }
        }
    )*};
}

extents!(i32, u32, i64, u64, usize);

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(grid: Grid, bits: u32) -> String {
        grid.shape(bits).err().unwrap().to_string()
    }

    #[test]
    fn nonsense_is_named() {
        assert_eq!(refusal(Grid::new(-1), 64), "the global size cannot be -1");
        assert_eq!(refusal(Grid::new(8).local(0), 64), "the local size cannot be 0");
        assert!(refusal(Grid::new([1, 2, 3, 4]), 64).contains("not 4"));
        assert!(refusal(Grid::new([8, 8]).offset(1), 64).contains("offset has 1 dimension"));
    }

    #[test]
    fn ids_must_fit_in_size_t() {
        assert!(refusal(Grid::new(10_000_000_000u64), 32).contains("32 bits"));
        assert!(refusal(Grid::new(2).offset(u64::MAX), 64).contains("64 bits"));
        assert!(Grid::new(1).offset(u32::MAX).shape(32).is_ok());
    }
}
