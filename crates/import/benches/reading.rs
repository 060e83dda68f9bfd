//! Reading a board of 500 parts, before and after it is routed.

#![allow(clippy::disallowed_methods, reason = "nothing here depends on a last bit")]

#[allow(dead_code)]
#[path = "../tests/import/boards.rs"]
mod boards;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};

use boards::*;

const PARTS: u32 = 500;
const UUID: &str = r#"(uuid "0a1b2c3d-0000-4000-8000-0123456789ab")"#;

fn place(index: u32, step: f64) -> String {
    format!("{:.4} {:.4}", f64::from(index % 25) * 8.0 + step, f64::from(index / 25) * 8.0 + step)
}

/// As in real files, most of a part's text is drawings that routing does not need.
fn parts() -> String {
    let silk = format!(
        "\n(fp_line (start -1.25 0.5) (end 1.25 0.5) (stroke (width 0.12) (type solid)) (layer \"F.SilkS\") {UUID})"
    );
    let one = |index: u32| {
        let pads = (0..4).map(|pad| {
            let layers = r#"(layers "F.Cu" "F.Mask" "F.Paste")"#;
            format!(
                "\n(pad \"{pad}\" smd roundrect (at {pad} 0) (size 0.6 1.2) {layers} (net \"N{}\") {UUID})",
                index + pad
            )
        });
        part(&format!("U{index}"), &place(index, 4.0), &(silk.repeat(16) + &pads.collect::<String>()))
    };
    (0..PARTS).map(one).collect::<String>() + r#"(gr_rect (start 0 0) (end 204 164) (layer "Edge.Cuts"))"#
}

fn routing() -> String {
    let tracks = (0..PARTS * 8).map(|index| track(&place(index / 8, 0.0), &place(index / 8, 3.0), "N1") + "\n");
    let angles = (0..50_000).map(|corner| f64::from(corner) / 8000.0);
    let corners: String = angles
        .map(|angle| format!("(xy {:.6} {:.6}) ", 80.0 + 70.0 * angle.cos(), 80.0 + 70.0 * angle.sin()))
        .collect();
    format!(r#"{}(zone (net "N0") (layer "B.Cu") (filled_polygon (pts {corners})))"#, tracks.collect::<String>())
}

fn reading(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("read");
    for (name, text) in [("placed", bare(&parts())), ("routed", bare(&(parts() + &routing())))] {
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| read(&text)));
    }
}

criterion_group!(benches, reading);
criterion_main!(benches);
