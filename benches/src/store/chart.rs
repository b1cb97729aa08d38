//! Draws the sweep as log-log panels that share one scale of time.

const PANEL_WIDTH: f64 = 236.0;
const PANEL_GAP: f64 = 44.0;
const LEFT: f64 = 66.0;
const TOP: f64 = 76.0;
const HEIGHT: f64 = 300.0;
/// Colours that stay apart for colour-blind readers, and dashes that do so in print.
const PENS: [(&str, &str); 5] =
    [("#0072b2", "none"), ("#56b4e9", "4 2"), ("#d55e00", "8 3"), ("#777777", "2 3"), ("#009e73", "8 3 2 3")];

pub(super) struct Panel<'a> {
    pub(super) title: &'a str,
    pub(super) axis: &'a str,
    /// A count, and each contender's time for it in microseconds.
    pub(super) points: Vec<(u32, &'a [f64])>,
}

fn text(x: f64, y: f64, anchor: &str, weight: &str, words: &str) -> String {
    format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}' font-weight='{weight}'>{words}</text>\n")
}

fn line(points: &[(f64, f64)], (colour, dashes): (&str, &str), width: f64) -> String {
    let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    let style = format!("fill='none' stroke='{colour}' stroke-dasharray='{dashes}' stroke-width='{width}'");
    format!("<polyline points='{}' {style}/>\n", points.join(" "))
}

/// Ten to a power, in the unit that suits it: each of `units` is a thousand of the one before.
fn power(exponent: i32, units: [&str; 3]) -> String {
    let unit = (exponent / 3).clamp(0, 2);
    format!("{}{}", 10_f64.powi(exponent - 3 * unit), units[unit as usize])
}

pub(super) fn draw(names: &[&str], panels: &[Panel<'_>]) -> String {
    let times = || panels.iter().flat_map(|panel| &panel.points).flat_map(|point| point.1).map(|time| time.log10());
    let (low, high) = (times().fold(f64::MAX, f64::min).floor(), times().fold(f64::MIN, f64::max).ceil());
    let y_of = |exponent: f64| TOP + HEIGHT * (high - exponent) / (high - low);
    let (width, bottom) = (LEFT + panels.len() as f64 * (PANEL_WIDTH + PANEL_GAP) - 20.0, TOP + HEIGHT);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {}' font-family='sans-serif' font-size='13'>\n\
         <title>Time for a rollback frame</title>\n<rect width='100%' height='100%' fill='white'/>\n",
        bottom + 54.0
    );
    svg += &text(12.0, 26.0, "start", "bold", "Time for a rollback frame (lower is better)");
    for (place, (name, pen)) in names.iter().zip(PENS).enumerate() {
        let x = [350.0, 450.0, 552.0, 636.0, 768.0][place];
        svg += &(line(&[(x, 22.0), (x + 28.0, 22.0)], pen, 2.5) + &text(x + 34.0, 26.0, "start", "normal", name));
    }
    let (grid, decades) = (("#e2e2e2", "none"), low as i32..=high as i32);
    for exponent in decades.clone() {
        svg += &text(LEFT - 8.0, y_of(exponent.into()) + 4.0, "end", "normal", &power(exponent, [" µs", " ms", " s"]));
    }
    for (place, panel) in panels.iter().enumerate() {
        let left = LEFT + place as f64 * (PANEL_WIDTH + PANEL_GAP);
        let [first, last] = [0, panel.points.len() - 1].map(|at| f64::from(panel.points[at].0).log10());
        let (first, last) = (first.floor(), last.ceil());
        let x_of = |exponent: f64| left + PANEL_WIDTH * (exponent - first) / (last - first);
        svg += &text(left + PANEL_WIDTH / 2.0, TOP - 12.0, "middle", "bold", panel.title);
        svg += &text(left + PANEL_WIDTH / 2.0, bottom + 42.0, "middle", "normal", panel.axis);
        for y in decades.clone().map(|exponent| y_of(exponent.into())) {
            svg += &line(&[(left, y), (left + PANEL_WIDTH, y)], grid, 1.0);
        }
        for exponent in first as i32..=last as i32 {
            let x = x_of(exponent.into());
            svg += &line(&[(x, TOP), (x, bottom)], grid, 1.0);
            svg += &text(x, bottom + 20.0, "middle", "normal", &power(exponent, ["", "k", "M"]));
        }
        for (contender, pen) in PENS.into_iter().enumerate().take(names.len()).rev() {
            let spot =
                |&(count, times): &(u32, &[f64])| (x_of(f64::from(count).log10()), y_of(times[contender].log10()));
            let spots: Vec<_> = panel.points.iter().map(spot).collect();
            svg += &line(&spots, pen, 2.5);
            svg.extend(
                spots.iter().map(|(x, y)| format!("<circle cx='{x:.1}' cy='{y:.1}' r='3' fill='{}'/>\n", pen.0)),
            );
        }
    }
    svg + "</svg>\n"
}
