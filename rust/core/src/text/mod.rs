//! Columns of text: cutting them from delimited files and JSON, factorizing them, and reading numbers and
//! dates in them.

mod cells;
mod dates;
mod delimited;
mod factorize;
mod json_framing;
mod json_lines;
mod numbers;
mod records;
mod spelling;

pub use cells::{Cells, Chunk};
pub use dates::{DateOrder, read_dates, read_formatted, zone_name};
pub use delimited::{FORMULA_STARTS, Fault, ReadOptions, Table, read_delimited};
pub use factorize::factorize_text;
pub use json_framing::Framer;
pub use json_lines::read_json_lines;
pub use numbers::{currency, read_numbers};
pub use records::{Row, Syntax, first_rows, record_ends};
pub use spelling::{canonical, is_mail, respell};
