//! A column of text, in chunks that threads can take apart. Empty text is a missing cell.

use serde::{Deserialize, Serialize};

use crate::{CancelToken, Result, parallel};

/// Cells end to end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    text: String,
    ends: Vec<usize>,
}

impl Chunk {
    #[inline(always)]
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &str {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.text[start..self.ends[row]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.count()).map(|row| self.get(row))
    }
}

impl<T: AsRef<str>> FromIterator<T> for Chunk {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        let (cells, mut chunk) = (cells.into_iter(), Chunk::default());
        chunk.ends.reserve_exact(cells.size_hint().0);
        cells.for_each(|cell| chunk.push(cell.as_ref()));
        chunk.text.shrink_to_fit();
        chunk
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cells(pub Vec<Chunk>);

impl Cells {
    /// A good size for a chunk.
    pub const CHUNK: usize = 1 << 14;

    pub fn count(&self) -> usize {
        self.0.iter().map(Chunk::count).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(Chunk::iter)
    }

    pub fn get(&self, mut row: usize) -> Option<&str> {
        for chunk in &self.0 {
            match row.checked_sub(chunk.count()) {
                Some(later) => row = later,
                None => return Some(chunk.get(row)),
            }
        }
        None
    }

    /// The cells at some rows. A row past the end gives the empty text.
    pub fn take(&self, rows: &[u32]) -> Cells {
        let ends = Vec::from_iter(self.0.iter().scan(0, |end, chunk| {
            *end += chunk.count();
            Some(*end)
        }));
        let cell = |row: usize| {
            let at = ends.partition_point(|&end| end <= row);
            self.0.get(at).map_or("", |chunk| chunk.get(row + chunk.count() - ends[at]))
        };
        rows.iter().map(|&row| cell(row as usize)).collect()
    }

    /// Cuts `values`, which has one for each cell, into the part for each chunk.
    pub(super) fn beside<'a, T>(
        &'a self,
        mut values: &'a mut [T],
    ) -> impl ExactSizeIterator<Item = (&'a Chunk, &'a mut [T])> {
        self.0.iter().map(move |chunk| {
            (chunk, values.split_off_mut(..chunk.count()).expect("there is a value for each cell"))
        })
    }

    /// A value for each cell, and a code for the form in which it was written.
    pub(super) fn parse<T: Copy + Default + Send>(
        &self,
        ct: &CancelToken,
        parse: impl Fn(&str) -> (T, u8) + Sync,
    ) -> Result<(Vec<T>, Vec<u8>)> {
        let (mut values, mut forms) = (vec![T::default(); self.count()], vec![0; self.count()]);
        let jobs = self.beside(&mut values).zip(self.beside(&mut forms));
        parallel::for_each(jobs, |((chunk, values), (_, forms))| {
            for ((cell, value), form) in chunk.iter().zip(values).zip(forms) {
                (*value, *form) = parse(cell.trim());
            }
            ct.check()
        })?;
        Ok((values, forms))
    }
}

impl<T: AsRef<str>> FromIterator<T> for Cells {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        let mut cells = cells.into_iter();
        let next = || Chunk::from_iter(cells.by_ref().take(Cells::CHUNK));
        Cells(std::iter::repeat_with(next).take_while(|chunk| chunk.count() > 0).collect())
    }
}
