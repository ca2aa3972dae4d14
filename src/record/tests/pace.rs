//! What is read does not depend on where blocks are cut, or on the thread count.

use super::{any_encoding, any_pace, any_quoted_dialect, awkward_text, pick, read, strict_options};
use crate::record::{Field, Format, Pace, Tolerance, Trim, read_anything};
use crate::value::DataType;

const AT_ONCE: Pace = Pace { threads: 1, block_size: 1 << 20 };

fn fields(types: &[DataType]) -> Vec<Field> {
    let field =
        |(index, data): (_, &DataType)| Field::new(format!("c{index}"), data.clone().into());
    types.iter().enumerate().map(field).collect()
}

#[test]
fn any_text_reads_the_same_at_any_pace_and_every_line_is_accounted_for() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in.txt");
    for seed in 0..400 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let encoding = any_encoding(random);
        let mut dialect = any_quoted_dialect(random);
        dialect.quotes = dialect.quotes.filter(|_| seed % 4 > 0);
        dialect.trim = Trim { leading: random.bool(), trailing: random.bool(), character: ' ' };
        let short = DataType::VarChar { length: Some(3) };
        let types = [short, DataType::TEXT, DataType::Char { length: 2 }, DataType::Integer];
        let (format, types) = match seed % 10 {
            0 => (Format::Text, vec![types[2].clone(), types[0].clone()]),
            _ => {
                (Format::Delimited, (0..random.usize(1..4)).map(|_| pick(random, &types)).collect())
            }
        };
        let mut options = strict_options(fields(&types), format, dialect, encoding);
        let tolerances = [Tolerance::Refuse, Tolerance::Mend];
        options.missing_fields = pick(random, &tolerances);
        options.excess_fields = pick(random, &tolerances);
        options.long_fields = pick(random, &tolerances);

        let mut bytes = encoding.encode(&awkward_text(random, 150)).unwrap().into_owned();
        for _ in 0..random.usize(..3) {
            bytes[random.usize(4..150)] = 0xD8;
        }
        std::fs::write(&path, &bytes).unwrap();
        let skip_rows = random.u64(..3);
        let seen = read(&path, &options, skip_rows, AT_ONCE);
        assert_eq!(read(&path, &options, skip_rows, any_pace(random)), seen, "seed {seed}");

        let lines = |bytes: &[u8]| {
            encoding.decode_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n") + "\n"
        };
        let records = seen.places.iter().map(|it| &it.1).chain(seen.bad.iter().map(|it| &it.2));
        let in_records: usize = records.map(|raw| lines(raw).lines().count()).sum();
        let accounted = in_records as u64 + seen.skipped_rows + seen.blank_lines;
        let in_file = lines(&bytes).strip_suffix('\n').unwrap().lines().count();
        assert_eq!(accounted, in_file as u64, "seed {seed}");
    }
}

#[test]
fn any_bytes_read_the_same_at_any_pace_in_any_format() {
    let alphabets: [&[u8]; 2] =
        [b"\0\0\0\0\0\0\x01\x02\x03\x04\n\r\xFF", b"01,,||\t\"\"\\ \n\r\xC3\xA9"];
    for seed in 0..1200_u16 {
        let random = &mut fastrand::Rng::with_seed(seed.into());
        let content =
            (0..random.usize(..80)).map(|_| pick(random, alphabets[usize::from(seed % 2)]));
        read_anything(&seed.to_le_bytes().into_iter().chain(content).collect::<Vec<_>>());
    }
}
