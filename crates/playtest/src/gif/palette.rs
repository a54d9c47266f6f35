//! Chooses 255 colours for a picture. It does not dither, since Scratch's art is flat and dither does not compress.

use std::collections::BinaryHeap;

use super::Pixel;

pub const TRANSPARENT: u8 = 0;
const MOST_COLORS: usize = 255;
/// Colours that agree in this many high bits of each channel share a cell, and are never told apart.
const BITS: u32 = 6;

/// Pixels of much the same colour.
#[derive(Clone, Copy, Default)]
struct Cell {
    key: u32,
    count: u64,
    sums: [u64; 3],
}

impl Cell {
    fn mean(&self, channel: usize) -> f64 {
        self.sums[channel] as f64 / self.count as f64
    }

    fn merged(cells: &[Cell]) -> Cell {
        cells.iter().fold(Cell::default(), |all, cell| Cell {
            key: 0,
            count: all.count + cell.count,
            sums: [0, 1, 2].map(|channel| all.sums[channel] + cell.sums[channel]),
        })
    }
}

/// Cells that will share one colour. Those that would lose the most by it are greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    error: u64,
    channel: usize,
    start: usize,
    end: usize,
}

impl Group {
    fn new(cells: &[Cell], start: usize, end: usize) -> Group {
        let (cells, all) = (&cells[start..end], Cell::merged(&cells[start..end]));
        let error_in = |channel| {
            let mean = all.mean(channel);
            cells.iter().map(|cell| cell.count as f64 * (cell.mean(channel) - mean).powi(2)).sum::<f64>().ceil() as u64
        };
        let (error, channel) = (0..3).map(|channel| (error_in(channel), channel)).max().unwrap_or_default();
        Group { error, channel, start, end }
    }
}

pub struct Quantizer {
    /// For each cell, 0 between pictures; then one more than its place among the used; then its colour's index.
    table: Vec<u32>,
}

impl Default for Quantizer {
    fn default() -> Self {
        Self { table: vec![0; 1 << (3 * BITS)] }
    }
}

impl Quantizer {
    /// A palette of red, green and blue bytes, and each pixel's index in it. `None` becomes [`TRANSPARENT`].
    pub fn quantize(&mut self, pixels: impl Iterator<Item = Option<Pixel>> + Clone) -> (Vec<u8>, Vec<u8>) {
        let mut cells: Vec<Cell> = Vec::new();
        pixels.clone().flatten().for_each(|pixel| {
            let key = key_of(pixel);
            let place = &mut self.table[key as usize];
            if *place == 0 {
                cells.push(Cell { key, ..Cell::default() });
                *place = cells.len() as u32;
            }
            let cell = &mut cells[*place as usize - 1];
            cell.count += 1;
            (0..3).for_each(|channel| cell.sums[channel] += u64::from(pixel[channel]));
        });

        let mut palette = vec![0; 3];
        for (index, group) in (1..).zip(divide(&mut cells)) {
            let members = &cells[group.start..group.end];
            let all = Cell::merged(members);
            palette.extend([0, 1, 2].map(|channel| all.mean(channel).round() as u8));
            members.iter().for_each(|cell| self.table[cell.key as usize] = index);
        }
        let mut indices = Vec::new();
        pixels.for_each(|pixel| indices.push(pixel.map_or(TRANSPARENT, |it| self.table[key_of(it) as usize] as u8)));
        cells.iter().for_each(|cell| self.table[cell.key as usize] = 0);
        (palette, indices)
    }
}

fn key_of([red, green, blue, _]: Pixel) -> u32 {
    [red, green, blue].into_iter().fold(0, |key, channel| key << BITS | u32::from(channel) >> (8 - BITS))
}

/// Keeps splitting the group with the largest error, at the mean of its most varied channel.
fn divide(cells: &mut [Cell]) -> BinaryHeap<Group> {
    let mut groups = BinaryHeap::from([Group::new(cells, 0, cells.len())]);
    while groups.len() < MOST_COLORS
        && groups.peek().is_some_and(|worst| worst.end - worst.start > 1)
        && let Some(Group { channel, start, end, .. }) = groups.pop()
    {
        let members = &mut cells[start..end];
        let mean = Cell::merged(members).mean(channel);
        let below = members.iter().filter(|cell| cell.mean(channel) <= mean).count().clamp(1, members.len() - 1);
        members.select_nth_unstable_by(below, |a, b| a.mean(channel).total_cmp(&b.mean(channel)));
        groups.extend([Group::new(cells, start, start + below), Group::new(cells, start + below, end)]);
    }
    groups
}
