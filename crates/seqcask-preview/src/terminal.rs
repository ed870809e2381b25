//! Plots in Braille characters, each of which is two dots wide and four high.

use crate::Preview;
use crate::panel::{Marks, Panel};

/// The characters left of a plot, for the labels of its y axis.
const GUTTER: usize = 8;
const PANEL_ROWS: [usize; 3] = [10, 7, 4];

pub(crate) fn draw(preview: &Preview, columns: usize) -> String {
    let width = columns.clamp(40, 400) - GUTTER - 1;
    let mut lines = preview.headings().to_vec();
    for (panel, rows) in preview.panels(2 * width, width).iter().zip(PANEL_ROWS) {
        lines.push(format!("\n{}: {} by {}", panel.title, panel.y.label, panel.x.label));
        lines.extend(draw_panel(panel, width, rows));
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// Which of `count` equal parts holds a fraction.
fn part(fraction: f64, count: usize) -> usize {
    ((fraction * count as f64) as usize).min(count - 1)
}

fn draw_panel(panel: &Panel, width: usize, rows: usize) -> Vec<String> {
    const DOTS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];
    let x = |place| part(panel.x.fraction(place), 2 * width);
    let y = |place| part(1.0 - panel.y.fraction(place), 4 * rows);
    let mut cells = vec![vec![0u8; width]; rows];
    let mut upright = |x: usize, from: usize, to: usize| {
        (from.min(to)..=from.max(to)).for_each(|y| cells[y / 4][x / 2] |= DOTS[x % 2][y % 4]);
    };
    match &panel.marks {
        Marks::Line { points, dotted } => {
            for (index, point) in points.iter().enumerate() {
                let previous = if *dotted { point } else { &points[index.saturating_sub(1)] };
                upright(x(point.0), y(previous.1), y(point.1));
            }
        }
        Marks::Bars(bars) => {
            for (extent, height) in bars {
                (x(extent.start)..x(extent.end).max(x(extent.start) + 1))
                    .for_each(|x| upright(x, y(*height), y(0.0)));
            }
        }
    }

    let mut labels = vec![String::new(); rows];
    panel.y.ticks(rows / 2 + 1).into_iter().for_each(|(place, label)| labels[y(place) / 4] = label);
    let braille = |&dots: &u8| char::from_u32(0x2800 + u32::from(dots)).filter(|_| dots != 0).unwrap_or(' ');
    let row = |(cells, label): (&Vec<u8>, &String)| {
        let edge = if label.is_empty() { '│' } else { '┤' };
        format!("{label:>0$} {edge}{1}", GUTTER - 1, String::from_iter(cells.iter().map(braille)))
    };
    let mut lines = Vec::from_iter(cells.iter().zip(&labels).map(row));

    let (mut axis, mut numbers) = (vec!['─'; width], String::new());
    for (place, label) in panel.x.ticks(width / 9) {
        axis[x(place) / 2] = '┬';
        let end = (GUTTER + 1 + x(place) / 2 + label.len().div_ceil(2)).min(GUTTER + 1 + width);
        if end > numbers.len() + label.len() {
            numbers += &format!("{label:>0$}", end - numbers.len());
        }
    }
    panel.highlight.iter().for_each(|span| axis[x(span.start) / 2..=x(span.end) / 2].fill('▲'));
    lines.extend([format!("{:GUTTER$}└{}", "", String::from_iter(axis)), numbers]);
    lines
}
