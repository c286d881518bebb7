//! Columns of text: cutting them from delimited files, factorizing them, and reading numbers and
//! dates in them.

mod cells;
mod dates;
mod delimited;
mod factorize;
mod numbers;
mod records;

pub use cells::{Cells, Chunk};
pub use dates::{DateOrder, read_dates};
pub use delimited::{FORMULA_STARTS, Fault, ReadOptions, Table, read_delimited};
pub use factorize::factorize_text;
pub use numbers::read_numbers;
pub use records::{Row, first_rows};
