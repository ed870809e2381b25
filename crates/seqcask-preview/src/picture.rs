//! PNG and SVG.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::drawing::DrawingAreaErrorKind;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{FontStyle, register_font};
use seqcask_io::{Error, Result};

use crate::Preview;
use crate::panel::{Axis, Marks, Panel};

const SIZE: (u32, u32) = (1200, 720);
/// The left, top, right and bottom of each panel's plot.
const FRAMES: [[i32; 4]; 3] = [[80, 104, 1170, 364], [80, 450, 690, 660], [780, 450, 1170, 660]];
const ZOOMED_SAMPLES: usize = 150;
const FONT: &str = "sans-serif";

const INK: RGBColor = RGBColor(33, 37, 41);
const MUTED: RGBColor = RGBColor(96, 104, 112);
const GRID: RGBColor = RGBColor(230, 233, 237);
const SIGNAL: RGBColor = RGBColor(24, 95, 165);
const BAR: RGBColor = RGBColor(116, 160, 205);
const ACCENT: RGBColor = RGBColor(232, 121, 23);

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

pub(crate) fn png(preview: &Preview) -> Result<Vec<u8>> {
    let (mut pixels, mut file) = (vec![0; (3 * SIZE.0 * SIZE.1) as usize], Vec::new());
    draw(preview, BitMapBackend::with_buffer(&mut pixels, SIZE)).map_err(Error::invalid)?;
    let mut encoder = png::Encoder::new(&mut file, SIZE.0, SIZE.1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels).and(writer.finish()));
    written.map_err(Error::invalid).map(|()| file)
}

pub(crate) fn svg(preview: &Preview) -> Result<String> {
    let mut file = String::new();
    draw(preview, SVGBackend::with_string(&mut file, SIZE)).map_err(Error::invalid)?;
    Ok(file)
}

fn draw<B: DrawingBackend>(preview: &Preview, backend: B) -> Drawn<B> {
    static REGISTERED: Once = Once::new();
    // Were the font bad, the first text would fail.
    REGISTERED.call_once(|| _ = register_font(FONT, FontStyle::Normal, include_bytes!("../font/sans.ttf")));
    let canvas = backend.into_drawing_area();
    canvas.fill(&WHITE)?;
    let [title, details] = preview.headings();
    let [left, _, right, _] = FRAMES[0];
    canvas.draw_text(&title, &style(24, &INK, HPos::Left), (left, 28))?;
    canvas.draw_text(&details, &style(18, &MUTED, HPos::Left), (left, 56))?;
    for (panel, frame) in preview.panels((right - left) as usize, ZOOMED_SAMPLES).iter().zip(FRAMES) {
        draw_panel(&canvas, panel, frame)?;
    }
    canvas.present()
}

fn style(size: u32, colour: &'static RGBColor, side: HPos) -> TextStyle<'static> {
    TextStyle::from((FONT, size)).color(colour).pos(Pos::new(side, VPos::Center))
}

fn draw_panel<B: DrawingBackend>(canvas: &DrawingArea<B, Shift>, panel: &Panel, frame: [i32; 4]) -> Drawn<B> {
    let [left, top, right, bottom] = frame;
    let pixel = |axis: &Axis, value, from: i32, to: i32| {
        from + (axis.fraction(value) * f64::from(to - from)).floor() as i32
    };
    let (x, y) = (|value| pixel(&panel.x, value, left, right), |value| pixel(&panel.y, value, bottom, top));
    let line = |points: Vec<(i32, i32)>, colour: RGBColor| canvas.draw(&PathElement::new(points, colour));

    canvas.draw_text(&panel.title, &style(17, &INK, HPos::Left), (left, top - 15))?;
    canvas.draw_text(panel.x.label, &style(15, &MUTED, HPos::Center), ((left + right) / 2, bottom + 38))?;
    let upright = style(15, &MUTED, HPos::Center).transform(FontTransform::Rotate270);
    canvas.draw_text(panel.y.label, &upright, (left - 58, (top + bottom) / 2))?;
    for (place, label) in panel.x.ticks(((right - left) / 60) as usize) {
        line(vec![(x(place), top), (x(place), bottom + 4)], GRID)?;
        canvas.draw_text(&label, &style(14, &MUTED, HPos::Center), (x(place), bottom + 16))?;
    }
    for (place, label) in panel.y.ticks(5) {
        line(vec![(left - 4, y(place)), (right, y(place))], GRID)?;
        canvas.draw_text(&label, &style(14, &MUTED, HPos::Right), (left - 8, y(place)))?;
    }
    match &panel.marks {
        Marks::Line { points, dotted } => {
            let points = Vec::from_iter(points.iter().map(|point| (x(point.0), y(point.1))));
            line(points.clone(), if *dotted { BAR } else { SIGNAL })?;
            for &point in points.iter().filter(|_| *dotted) {
                canvas.draw(&Circle::new(point, 2, SIGNAL.filled()))?;
            }
        }
        Marks::Bars(bars) => {
            for (extent, height) in bars {
                let corners = [(x(extent.start), y(*height)), (x(extent.end) - 2, bottom)];
                canvas.draw(&Rectangle::new(corners, BAR.filled()))?;
            }
        }
    }
    if let Some(span) = &panel.highlight {
        let corners = [(x(span.start), top), (x(span.end).max(x(span.start) + 1), bottom)];
        canvas.draw(&Rectangle::new(corners, ACCENT.mix(0.2).filled()))?;
        canvas.draw(&Rectangle::new(corners, ACCENT))?;
    }
    line(vec![(left, top), (left, bottom), (right, bottom)], MUTED)
}
