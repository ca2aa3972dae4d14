//! What is timed beside what, and the figure that each comparison must not exceed.

use crate::feed::{Feed, Shape};
use crate::lake::LakeWork;
use crate::trial::Trial;
use crate::work::{Way, Work};
use crate::{orders, statements};

/// How the names of the queries on orders begin, and the limit of their geometric mean.
pub const QUERY: &str = "tpch-";
pub const MEAN_OF_QUERIES: f64 = 1.5;

pub struct Comparison {
    pub name: String,
    pub description: String,
    pub work: Side,
    pub beside: Option<Side>,
    pub goal: Goal,
}

pub enum Side {
    Feed(Work),
    Trial(Box<Trial>),
    Lake(LakeWork),
}

pub enum Goal {
    Ratio(f64),
    ExtraMilliseconds(f64),
    /// The extra time, shared among so many things.
    MillisecondsEach(usize, f64),
    Seconds(f64),
    PeakMegabytes(f64),
}

pub fn all(scale: f64) -> Vec<Comparison> {
    use Goal::{ExtraMilliseconds, PeakMegabytes, Ratio, Seconds};
    let rows = ((3_000_000.0 * scale) as u64).max(30);
    let work = |way, shape| Work { way, feed: Feed { shape, rows }, memory_limit: None };
    let load = work(Way::Load, Shape::Clean);
    let quoted = work(Way::Load, Shape::Quoted);
    let dirty = work(Way::Load, Shape::HalfBad);
    let upsert = work(Way::Update, Shape::Upserts);
    let stream = work(Way::Stream, Shape::Upserts);
    let hot = work(Way::Update, Shape::HotTotals);
    let spread = work(Way::Update, Shape::SpreadTotals);
    let mixed = work(Way::Update, Shape::Changes);
    let export = work(Way::Export, Shape::Clean);
    let sized = |work: Work, rows| Work { feed: Feed { rows, ..work.feed }, ..work };
    let tiny = sized(load, 10);

    let mut all = Vec::new();
    let mut add = |name: &str, description: &str, work, beside: Option<Work>, goal| {
        let (name, description) = (name.to_owned(), description.to_owned());
        let (work, beside) = (Side::Feed(work), beside.map(Side::Feed));
        all.push(Comparison { name, description, work, beside, goal });
    };
    for (name, description, work, way, limit) in [
        ("load-keyed", "Load / read_csv into a PRIMARY KEY table", load, Way::ReadKeyed, 0.9),
        ("load-bare", "Load / read_csv into a bare table", load, Way::ReadBare, 1.5),
        ("load-quoted", "Load of quoted text / read_csv, bare table", quoted, Way::ReadBare, 1.5),
        ("upsert-merge", "Upsert / deduplicate, then MERGE", upsert, Way::Merge, 0.5),
        ("upsert-tuned", "Upsert / last per key, DELETE, INSERT", upsert, Way::DeleteInsert, 1.4),
        ("stream", "Upsert through Stream / through Update", stream, Way::Update, 1.5),
        ("export", "Export / COPY TO", export, Way::CopyTo, 1.2),
    ] {
        add(name, description, work, Some(Work { way, ..work }), Ratio(limit));
    }
    for (name, description, peer) in [
        ("import", "BTEQ .IMPORT of inserts / Stream", sized(load, rows / 30)),
        ("import-upsert", "BTEQ .IMPORT of upserts / Stream", sized(upsert, rows / 6)),
    ] {
        let stream = Some(Work { way: Way::Stream, ..peer });
        add(name, description, Work { way: Way::Import, ..peer }, stream, Ratio(3.0));
    }
    for (name, description, way, twin) in [
        ("multiload", "Upsert through MultiLoad / through Update", Way::MultiLoad, upsert),
        ("fastload", "FastLoad / Load", Way::FastLoad, load),
    ] {
        add(name, description, Work { way, ..twin }, Some(twin), Ratio(1.1));
    }
    add("dirty", "Load with half the records bad / clean", dirty, Some(load), Ratio(2.0));
    let altered = work(Way::Load, Shape::Altered);
    add("altered", "Load with every record altered / clean", altered, Some(load), Ratio(1.6));
    add("hot", "Running totals, a fifth on one key / spread", hot, Some(spread), Ratio(3.0));
    add("mixed", "Inserts, updates and deletes / upsert", mixed, Some(upsert), Ratio(2.5));
    let insert = Some(Work { way: Way::ReadBare, ..tiny });
    add("tiny", "Ten records / read_csv", tiny, insert, ExtraMilliseconds(100.0));
    for format in ["parquet", "json"] {
        let [work, peer] =
            [Way::LoadFormat(format), Way::ReadFormat(format)].map(|way| Work { way, ..load });
        add(
            format,
            &format!("Keyed Load / read_{format} into a bare table"),
            work,
            Some(peer),
            Ratio(1.3),
        );
    }
    let [recorded, typed] = [true, false].map(|it| Work { way: Way::Recorded(it), ..tiny });
    add(
        "history",
        "A small job with its history / without",
        recorded,
        Some(typed),
        ExtraMilliseconds(15.0),
    );
    let [tests, by_hand] = [Way::Tests, Way::TestsByHand].map(|way| Work { way, ..tiny });
    add("tests", "100 small tests / their commands by hand", tests, Some(by_hand), Ratio(1.3));
    add("lint", "Lint 1,000 scripts", Work { way: Way::Lint, ..tiny }, None, Seconds(1.0));
    for (name, work) in [
        ("load", load),
        ("upsert", upsert),
        ("stream", stream),
        ("dirty", dirty),
        ("hot", hot),
        ("mixed", mixed),
    ] {
        let (name, large) = (format!("tenfold-{name}"), sized(work, rows * 10));
        add(&name, "Ten times the size / the usual size", large, Some(work), Ratio(12.0));
    }
    for (name, work) in [("memory-load", load), ("memory-upsert", upsert)] {
        let limited = Work { memory_limit: Some("1GB"), ..sized(work, rows * 10) };
        add(name, "Ten times the size, --memory-limit 1GB", limited, None, PeakMegabytes(1500.0));
    }
    let repeats = Work {
        memory_limit: Some("500MB"),
        ..sized(work(Way::Load, Shape::RepeatedKeys), rows * 3)
    };
    let description = "Load with half the keys repeated, --memory-limit 500MB";
    add("memory-repeats", description, repeats, None, PeakMegabytes(750.0));
    all.extend(on_a_lake(load, upsert));
    all.extend(trials(scale));
    all
}

fn on_a_lake(load: Work, upsert: Work) -> [Comparison; 4] {
    use Goal::{MillisecondsEach, Ratio};
    use LakeWork::{Commits, Job, Shards};
    let pair = |name: &str, description: &str, work, beside, goal| Comparison {
        name: format!("lake-{name}"),
        description: description.to_owned(),
        work: Side::Lake(work),
        beside: Some(beside),
        goal,
    };
    // At the usual size, start-up is a third of a shard's time.
    let large = Feed { rows: load.feed.rows * 4, ..load.feed };
    let [one, two] = [1, 2].map(|count| Shards(large, count));
    [
        pair("load", "Load on a lake / on a file", Job(load), Side::Feed(load), Ratio(1.5)),
        pair("upsert", "Upsert on a lake / on a file", Job(upsert), Side::Feed(upsert), Ratio(1.5)),
        pair("shards", "Two shards of one thread / one", two, Side::Lake(one), Ratio(0.65)),
        pair(
            "commit",
            "101 one-row commits / one",
            Commits(101),
            Side::Lake(Commits(1)),
            MillisecondsEach(100, 60.0),
        ),
    ]
}

fn trials(scale: f64) -> Vec<Comparison> {
    let pair = |name: String, description: &str, work, beside, limit| Comparison {
        name,
        description: description.to_owned(),
        work: Side::Trial(Box::new(work)),
        beside: Some(Side::Trial(Box::new(beside))),
        goal: Goal::Ratio(limit),
    };
    let (mut all, mut tenfold) = (Vec::new(), Vec::new());
    for (row, large) in statements::all(scale).into_iter().zip(statements::all(scale * 10.0)) {
        let (name, usual) = (format!("tenfold-{}", row.name), row.work.clone());
        tenfold.push(pair(name, "Ten times the size / the usual size", large.work, usual, 12.0));
        all.push(pair(row.name.into(), row.description, row.work, row.beside, row.limit));
    }
    for (number, query) in (1..).zip(orders::all(scale)) {
        let (name, beside) = (format!("{QUERY}{number:02}"), query.in_duckdb());
        all.push(pair(name, "A query on orders / DuckDB", query, beside, 3.0));
    }
    all.extend(tenfold);
    all
}
