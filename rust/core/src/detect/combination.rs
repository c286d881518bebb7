//! Rows of numbers that are each usual, but not together.
//!
//! Columns are standardised and clipped, which leaves single huge values to `extreme`. A row, less
//! the mean of its neighbours' rows, is measured twice: by its plain length, which finds many
//! small departures, and by its Mahalanobis length, which finds a broken correlation.

use super::extreme::{Amount, Role, Sides, TailTest, by_side, quantile, side_of};
use super::likelihood::{log_mean, snapped};
use crate::graph::canonical::Canonical;
use crate::{CancelToken, Result, parallel};

/// A sum over columns dilutes what is odd, so less of a shift is expected than for one value.
const TAIL: TailTest = TailTest { floor: 0.05, shift: 2.0, is_crowded: false };
/// Nine tenths of a normal sample lie within this many deviations of its middle.
const NORMAL_95: f64 = 1.6449;
const CLIP: f64 = 6.0;
/// The neighbours' mean is drawn towards zero as if there were this many more of them.
const SHRINKAGE: f64 = 1.0;
/// Added to each variance, so that copied columns do no harm.
const RIDGE: f64 = 0.01;
/// The covariance is estimated from at most this many evenly spaced rows.
const SAMPLE: usize = 20_000;
/// With more columns than this, only the plain length is taken.
const MOST_CORRELATED: usize = 256;

pub struct Combination {
    /// For each node, the log Bayes factor. A row with a missing cell has none.
    pub evidence: Vec<f64>,
    /// The amount behind each column.
    columns: Vec<u32>,
    /// By row.
    residuals: Vec<f64>,
    /// The inverse of the covariance, by row, or nothing.
    precision: Vec<f64>,
    is_correlation_broken: Vec<bool>,
}

impl Combination {
    pub fn new(
        graph: &Canonical,
        amounts: &[Amount],
        sides: Sides,
        ct: &CancelToken,
    ) -> Result<Self> {
        let nodes = graph.node_count();
        let standardised = parallel::map(amounts.len(), 1, |i| {
            ct.check().map(|()| standardise(&amounts[i], graph, sides))
        })?;
        let usable = (0..).zip(standardised).filter_map(|(amount, column)| Some((amount, column?)));
        let (columns, standardised): (Vec<u32>, Vec<_>) = usable.unzip();
        let width = columns.len();
        let mut found = Combination {
            evidence: vec![f64::NEG_INFINITY; nodes],
            columns,
            residuals: Vec::new(),
            precision: Vec::new(),
            is_correlation_broken: Vec::new(),
        };
        if width < 2 {
            return Ok(found);
        }

        found.residuals = residuals(graph, standardised, ct)?;
        let complete: Vec<&[f64]> =
            found.residuals.chunks(width).filter(|row| !row.iter().any(|x| x.is_nan())).collect();
        if width <= MOST_CORRELATED && !complete.is_empty() {
            found.precision = invert(covariance(&complete, ct)?, width);
        }
        let [plain, whitened] = [false, true].map(|is_whitened| {
            let logs = parallel::map(nodes, 256, |node| {
                let squared: f64 = found.contributions(node, is_whitened).sum();
                ct.check().map(|()| (squared + 1e-9).ln() / 2.0)
            });
            logs.map(|logs| TAIL.evidence(logs, sides))
        });
        for ((plain, whitened), evidence) in
            plain?.into_iter().zip(whitened?).zip(&mut found.evidence)
        {
            found.is_correlation_broken.push(snapped(whitened) > snapped(plain));
            if !plain.is_nan() {
                *evidence = log_mean([plain, whitened]);
            }
        }
        Ok(found)
    }

    /// Each column's part of a row's squared length.
    fn contributions(&self, node: usize, is_whitened: bool) -> impl Iterator<Item = f64> {
        let row = &self.residuals[node * self.columns.len()..][..self.columns.len()];
        row.iter().enumerate().map(move |(i, &x)| match is_whitened && !self.precision.is_empty() {
            true => x * dot(&self.precision[i * row.len()..][..row.len()], row),
            false => x * x,
        })
    }

    /// The two amounts that add most to the length of a row that has evidence.
    pub fn culprits(&self, node: usize) -> [u32; 2] {
        let parts =
            self.contributions(node, self.is_correlation_broken[node]).map(|part| -snapped(part));
        let mut ranked: Vec<_> = parts.zip(&self.columns).collect();
        ranked.sort_unstable();
        [*ranked[0].1, *ranked[1].1]
    }
}

/// `None` unless it is a measurement that varies, and that nine tenths of the nodes have.
fn standardise(amount: &Amount, graph: &Canonical, sides: Sides) -> Option<Vec<f64>> {
    if amount.role != Role::Measurement {
        return None;
    }
    let mut values = amount.centred(graph, sides);
    let distances = by_side(&values.iter().map(|x| x.abs()).collect::<Vec<_>>(), sides);
    let is_common = 10 * distances.iter().map(Vec::len).sum::<usize>() >= 9 * values.len();
    let scales = distances.map(|mut sample| quantile(&mut sample, 9, 10) / NORMAL_95);
    for (node, value) in values.iter_mut().enumerate() {
        *value = (*value / scales[side_of(node, sides)]).clamp(-CLIP, CLIP);
    }
    (is_common && !scales.contains(&0.0)).then_some(values)
}

fn residuals(graph: &Canonical, columns: Vec<Vec<f64>>, ct: &CancelToken) -> Result<Vec<f64>> {
    const NODES: usize = 512;
    let (nodes, width) = (graph.node_count(), columns.len());
    let mut rows = Vec::with_capacity(nodes * width);
    for node in 0..nodes {
        ct.check()?;
        rows.extend(columns.iter().map(|column| column[node]));
    }
    drop(columns);
    let row = |node: usize| &rows[node * width..][..width];
    let mut residuals = vec![0.0; rows.len()];
    let jobs = parallel::ranges(nodes, NODES).zip(residuals.chunks_mut(NODES * width));
    parallel::for_each(jobs, |(nodes, block)| {
        for (node, sums) in nodes.zip(block.chunks_mut(width)) {
            ct.check()?;
            let neighbours = &graph.neighbours[node as u32];
            for &other in neighbours {
                for (sum, &x) in sums.iter_mut().zip(row(other as usize)) {
                    *sum += if x.is_nan() { 0.0 } else { x };
                }
            }
            let count = neighbours.len() as f64 + SHRINKAGE;
            sums.iter_mut().zip(row(node)).for_each(|(sum, own)| *sum = own - *sum / count);
        }
        Ok(())
    })?;
    Ok(residuals)
}

/// About zero, with the ridge added.
fn covariance(rows: &[&[f64]], ct: &CancelToken) -> Result<Vec<f64>> {
    let (width, sample) = (rows[0].len(), rows.iter().step_by(rows.len().div_ceil(SAMPLE)));
    let (mut sums, count) = (vec![0.0; width * width], sample.len() as f64);
    for row in sample {
        ct.check()?;
        for (line, &x) in sums.chunks_mut(width).zip(*row) {
            line.iter_mut().zip(*row).for_each(|(sum, y)| *sum += x * y);
        }
    }
    sums.iter_mut().for_each(|sum| *sum /= count);
    sums.iter_mut().step_by(width + 1).for_each(|variance| *variance += RIDGE);
    Ok(sums)
}

/// Gauss-Jordan in place. A positive definite matrix needs no pivoting.
fn invert(mut matrix: Vec<f64>, width: usize) -> Vec<f64> {
    for pivot in 0..width {
        let divisor = std::mem::replace(&mut matrix[pivot * width + pivot], 1.0);
        matrix[pivot * width..][..width].iter_mut().for_each(|x| *x /= divisor);
        let pivot_line = matrix[pivot * width..][..width].to_vec();
        for (_, line) in matrix.chunks_mut(width).enumerate().filter(|&(i, _)| i != pivot) {
            let factor = std::mem::take(&mut line[pivot]);
            line.iter_mut().zip(&pivot_line).for_each(|(x, y)| *x -= factor * y);
        }
    }
    matrix
}

/// In four strands, which the compiler can keep in one vector.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let pairs = a.iter().zip(b);
    let strands = pairs.fold([0.0; 4], |sum, (a, b)| std::array::from_fn(|i| sum[i] + a[i] * b[i]));
    strands.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
