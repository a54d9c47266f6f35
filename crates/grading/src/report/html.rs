//! One page for a teacher, with no script and nothing to fetch.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
};

use super::{Report, Totals, counted, markup, points, replay_command, unopened, worst};
use crate::{Row, Status, details::Details};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Test results</title>"#;

pub struct Html {
    /// The page starts with the totals, so the projects wait here.
    projects: BufWriter<File>,
}

impl Html {
    pub fn new() -> io::Result<Self> {
        Ok(Self { projects: BufWriter::new(tempfile::tempfile()?) })
    }
}

impl Report for Html {
    fn add(&mut self, rows: &[Row], totals: &Totals, _: &mut dyn Write) -> io::Result<()> {
        let out = &mut self.projects;
        write!(out, r#"<details class="project {}">"#, worst(rows).as_str())?;
        write_grid_row(rows, totals, out)?;
        write!(out, r#"<div class="more">"#)?;
        match unopened(rows) {
            Some(cause) => write!(out, "<section><h3>It could not be tested</h3><p>{}</p></section>", markup(cause))?,
            None => (1..).zip(rows).try_for_each(|(number, row)| write_failure(number, row, out))?,
        }
        match &rows[0].details {
            Some(details) => write_details(details, out)?,
            None if worst(rows) == Status::Pass => write!(out, "<p>Every test passed.</p>")?,
            None => {}
        }
        writeln!(out, "</div></details>")
    }

    fn finish(&mut self, totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{HEAD}\n<style>\n{}</style>", include_str!("page.css"))?;
        writeln!(out, r#"<body style="--tests: {}">"#, totals.tests.len())?;
        write_overview(totals, out)?;
        write!(out, r#"<main><header><h2>Projects</h2><span>Open a row to see what happened.</span>"#)?;
        write!(out, r#"<label><input type="checkbox" id="hide"> Hide those that passed everything</label></header>"#)?;
        write!(out, r#"<div class="row heading"><span></span><span>Project</span>"#)?;
        for (number, test) in (1..).zip(&totals.tests) {
            write!(out, r#"<span class="cell" title="{}">{number}</span>"#, markup(&test.name))?;
        }
        writeln!(
            out,
            r#"<span class="n">Points</span><span class="n">Blocks run</span><span class="n">Hints</span></div>"#
        )?;
        self.projects.rewind()?;
        io::copy(self.projects.get_mut(), out)?;
        writeln!(out, "</main>\n</html>")
    }
}

fn write_overview(totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
    let Totals { projects, perfect, tests, .. } = totals;
    let (mean, most) = (totals.mean_points(), totals.max_points());
    write!(out, r#"<h1>Test results</h1><ul class="figures"><li><b>{projects}</b> tested"#)?;
    write!(out, "<li><b>{perfect}</b> passed everything<li><b>{}</b> need a look", projects - perfect)?;
    writeln!(out, r#"<li><b>{mean} / {most}</b> points on average</ul><table class="tests">"#)?;
    for (number, test) in (1..).zip(tests) {
        let (name, passes, worth) = (markup(&test.name), test.passes, test.max_points);
        let (percent, unit) = (100 * passes / projects, if worth == 1.0 { "point" } else { "points" });
        write!(out, r#"<tr><td class="n">{number}<th>{name}<td class="n">{worth} {unit}"#)?;
        writeln!(
            out,
            r#"<td class="bar"><div><i style="width: {percent}%"></i></div><td class="n">{passes} of {projects}"#
        )?;
    }
    writeln!(out, "</table>")
}

fn write_grid_row(rows: &[Row], totals: &Totals, out: &mut impl Write) -> io::Result<()> {
    let (project, details) = (&rows[0].project, rows[0].details.as_ref());
    let (folder, file) = project.split_at(project.rfind(['/', '\\']).map_or(0, |at| at + 1));
    write!(out, r#"<summary class="row"><span>{}</span>"#, picture(details.and_then(|it| it.thumbnail.as_deref())))?;
    write!(out, r#"<span class="name"><small>{}</small>{}</span>"#, markup(folder), markup(file))?;
    for row in rows {
        let (status, sign) = (row.status.as_str(), ["✓", "✗", "!"][row.status as usize]);
        write!(out, r#"<span class="cell {status}" title="{}: {status}">{sign}</span>"#, markup(&row.test))?;
    }
    let coverage = details.filter(|it| it.blocks > 0).map(|it| format!("{}%", 100 * it.blocks_run / it.blocks));
    let findings = details.map(|it| it.findings.len()).filter(|&count| count > 0).map(|count| count.to_string());
    write!(out, r#"<span class="n"><b>{}</b> / {}</span>"#, points(rows), totals.max_points())?;
    for figure in [coverage, findings] {
        write!(out, r#"<span class="n">{}</span>"#, figure.unwrap_or_default())?;
    }
    write!(out, "</summary>")
}

fn write_failure(number: usize, row: &Row, out: &mut impl Write) -> io::Result<()> {
    let Some(failure) = &row.failure else { return Ok(()) };
    let (status, image) = (row.status.as_str(), picture(failure.thumbnail.as_deref()));
    write!(out, r#"<section class="{status}">{image}<div><h3>{number}. {}</h3>"#, markup(&row.test))?;
    write!(out, r#"<p class="message">{}</p>"#, markup(&failure.message))?;
    if let Some(seen) = failure.seen() {
        write!(out, "<p>But {}.</p>", markup(&seen))?;
    }
    write!(out, "<p><small>At {}</small></p>", markup(&failure.place().unwrap_or_default()))?;
    if let Some(command) = replay_command(row) {
        write!(out, "<p><code>{}</code></p>", markup(&command))?;
    }
    write!(out, "</div></section>")
}

fn write_details(details: &Details, out: &mut impl Write) -> io::Result<()> {
    let list = |lines: &[String]| lines.iter().map(|line| format!("<li>{}", markup(line))).collect::<String>();
    let (ran, all) = (details.blocks_run, counted(details.blocks, "block"));
    write!(
        out,
        "<section><div><h3>The tests ran {ran} of its {all}</h3><ul>{}</ul></div></section>",
        list(&details.unrun)
    )?;
    let heading = if details.findings.is_empty() { "Its code gave no hints of a bug" } else { "Hints from its code" };
    write!(out, "<section><div><h3>{heading}</h3><ul>{}</ul></div></section>", list(&details.findings))
}

fn picture(thumbnail: Option<&str>) -> String {
    let image = |jpeg| format!(r#"<img alt="The stage" loading="lazy" src="data:image/jpeg;base64,{}">"#, markup(jpeg));
    thumbnail.map(image).unwrap_or_default()
}
