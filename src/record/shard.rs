//! One process's share of a set of files.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Share `number` of `count`, from 1. It prints as `2of4`, which fits in any name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    number: u16,
    count: u16,
}

impl Shard {
    /// From `I/N`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::of(text.split_once('/')?)
    }

    fn of((number, count): (&str, &str)) -> Option<Self> {
        let (number, count) = (number.parse().ok()?, count.parse().ok()?);
        (1..=count).contains(&number).then_some(Self { number, count })
    }

    pub fn count(self) -> u16 {
        self.count
    }

    /// Only the file's own name decides, so every machine agrees, whatever else is in the folder.
    ///
    /// The last two digits of each number in the name are added to a hash of the rest. Numbered and
    /// dated files therefore go round the shards in turn, where a hash alone would spread a few of
    /// them badly. A change to this rule would repeat and lose the files of unfinished jobs.
    pub fn takes(self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        let (mut rest, mut turn) = (Vec::new(), 0);
        for run in name.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
            let counted = if run[0].is_ascii_digit() { run.len().min(2) } else { 0 };
            let (start, digits) = run.split_at(run.len() - counted);
            rest.extend_from_slice(start);
            turn += digits.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
        }
        let count = u64::from(self.count);
        (xxh3_64(&rest) % count + turn) % count + 1 == u64::from(self.number)
    }

    /// The name under which this shard of `job` runs and restarts.
    pub fn job_name(self, job: &str) -> String {
        format!("{job}.{self}")
    }

    /// The whole job's name and the shard, from what [`Self::job_name`] gives or from any other name.
    pub fn split_job_name(name: &str) -> (&str, Option<Self>) {
        let split = name.rsplit_once('.').and_then(|(job, shard)| {
            Some((job, Self::of(shard.split_once("of")?).filter(|it| it.to_string() == shard)?))
        });
        split.map_or((name, None), |(job, shard)| (job, Some(shard)))
    }

    /// This shard's own error, log or work table.
    pub fn table_name(self, table: &str) -> String {
        format!("{table}_{self}")
    }

    /// This shard's own file in the place of `path`. The extension stays last.
    pub fn file_name(self, path: &Path) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{self}"));
        if let Some(extension) = path.extension() {
            name.push(".");
            name.push(extension);
        }
        path.with_file_name(name)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}of{}", self.number, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the files each shard takes.
    fn shares(names: &[String], count: u16) -> Vec<usize> {
        let owners = |name: &String| -> Vec<u16> {
            (1..=count).filter(|&number| Shard { number, count }.takes(name.as_ref())).collect()
        };
        let owners: Vec<_> = names.iter().map(owners).collect();
        assert!(owners.iter().all(|owners| owners.len() == 1), "{names:?}");
        (1..=count).map(|number| owners.iter().filter(|it| it[0] == number).count()).collect()
    }

    #[test]
    fn numbered_and_dated_files_go_round_in_turn() {
        let patterns: [fn(u32) -> String; 4] = [
            |n| format!("a{n}.txt"),
            |n| format!("/mnt/{n}/part-{n:04}-c000.csv.bz2"),
            |n| format!("sales_203104{n:02}.csv"),
            |n| format!("2031-04-{n:02}T06.json"),
        ];
        for (pattern, count, files) in
            patterns.iter().flat_map(|it| (1..=9).flat_map(move |n| [(it, n, 8), (it, n, 30)]))
        {
            let shares = shares(&(1..=files).map(pattern).collect::<Vec<_>>(), count);
            let (least, most) = (shares.iter().min().unwrap(), shares.iter().max().unwrap());
            assert!(most - least <= 1, "{}: {shares:?}", pattern(1));
        }
    }

    #[test]
    fn many_files_spread_whatever_their_names() {
        let patterns: [fn(u32) -> String; 3] = [
            |n| format!("{:x}.csv", xxh3_64(&n.to_le_bytes())),
            |n| format!("feed_{n}0000.csv"),
            |n| format!("from_{n}_to_{}.csv", n + 1),
        ];
        for pattern in patterns {
            let shares = shares(&(0..20_000).map(pattern).collect::<Vec<_>>(), 4);
            assert!(shares.iter().all(|it| (4000..6000).contains(it)), "{shares:?}");
        }
    }

    #[test]
    fn the_rule_stays_as_it_is() {
        let owner =
            |name: &str| (1..=7).find(|&number| Shard { number, count: 7 }.takes(name.as_ref()));
        assert_eq!(["a1.txt", "part-0123.csv", "orders"].map(owner), [Some(2); 3]);
    }

    #[test]
    fn a_job_name_gives_its_shard_back() {
        let shard = Shard::parse("2/4").unwrap();
        assert_eq!(Shard::split_job_name(&shard.job_name("a.b")), ("a.b", Some(shard)));
        for other in ["a.b", "a.5of4", "a.02of4", "2of4"] {
            assert_eq!(Shard::split_job_name(other), (other, None));
        }
    }
}
