"""Writes a first corpus and a dictionary for one target: seeds.py TARGET FOLDER.

The seeds are the project's examples, the blocks of its manual and the strings of its tests.
The dictionary holds the words of the grammars, and the names in the tables that the target reads.
"""

import hashlib
import re
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
LONGEST = 3000
RUST_STRING = re.compile(r'r(#*)"(.*?)"\1|"((?:[^"\\]|\\.)*)"|\'(?:[^\'\\]|\\.)\'|//[^\n]*', re.S)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}

# A text belongs to the first target whose pattern it has.
KINDS = {
    "tpt": r"\b(DEFINE +(JOB|SCHEMA|OPERATOR)|APPLY\b.*\bTO +OPERATOR)\b",
    "utility": r"^\s*(\.(LOGTABLE|BEGIN|LAYOUT|FIELD|DML|ACCEPT)|BEGIN LOADING|SET RECORD)\b",
    "bteq": r"^\s*\.[a-z]{2,}\b",
    "sql": r"^\s*(SEL|SELECT|INS|INSERT|UPDATE|DELETE|MERGE|CREATE|CT|REPLACE|ALTER|WITH|CALL|EXEC) ",
    "records": r"[,|;\t].*\n.*[,|;\t]|^\{\"",
}
EXPRESSION = r"^[A-Z_0-9]+\(.*\)$|\(FORMAT '|^(DATE|TIME|TIMESTAMP|INTERVAL) '"
AWKWARD = ["\f", "é", "İ", "😀", "1E308", "9" * 38] + [str(2**bits - 1) for bits in (15, 31, 32, 63, 64)]
WORDS = {
    "tpt": ["grammar/script.pest", "src/language/tpt/operator/tables/*.rs"],
    "bteq": ["grammar/bteq.pest"],
    "utility": ["grammar/utility.pest", "grammar/multiload.pest", "grammar/fastload.pest"],
    "sql": ["grammar/sql.pest", "grammar/routine.pest", "src/value/format/*.rs", "src/value/**/library/*.rs"],
    "records": ["src/record/exact.rs", "src/record/read/*.rs", "src/tools/scaffold/*.rs"],
}


def unescaped(text):
    joined = re.sub(r"\\\n\s*", "", text)
    return re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[1]), joined)


def strings(source):
    return [raw or unescaped(plain) for _, raw, plain in RUST_STRING.findall(source)]


def filled(template, source):
    """Puts in the constants that a format string names."""

    def constant(found):
        defined = re.search(rf"const {found[1]}: &str =(.*)", source, re.S)
        return strings(defined[1])[0] if defined else ""

    return re.sub(r"\{([A-Z_]+)\}", constant, template)


def texts():
    for folder in ["docs", "examples", "src", "tests"]:
        for path in sorted((PROJECT / folder).rglob("*.*")):
            text = path.read_text(errors="replace") if path.is_file() else ""
            if path.suffix == ".rs":
                yield from (filled(string, text) for string in strings(text))
            elif path.suffix == ".md":
                yield from re.findall(r"```\w*\n(.*?)```", text, re.S)
            else:
                yield text


def seeds(target):
    for text in texts():
        kinds = (kind for kind, mark in KINDS.items() if re.search(mark, text, re.I | re.M))
        kind = next(kinds, None)
        if kind is None and re.search(EXPRESSION, text):
            kind, text = "sql", f"SELECT {text};"
        if kind != target:
            continue
        # A script is given at two lengths, since an even one is planned and an odd one linted.
        if target == "records":
            # Two bytes choose how the rest is read.
            yield from (chr(first) + chr(len(text) % 128) + text for first in range(4))
        elif target == "tpt":
            whole = text if "DEFINE JOB" in text else f"DEFINE JOB j ({text});"
            variables = ", ".join(f"{name} = 'x'" for name in re.findall(r"@(\w+)", text))
            yield from (whole, f"{whole}\f{variables} ")
        elif target == "utility" and "LOGON" not in text.upper():
            logon = ".LOGTABLE l;\n.LOGON h/u,p;" if text.lstrip()[0] == "." else "LOGON h/u,p;"
            yield from (f"{logon}\n{text}", f"{logon}\n{text}\n")
        else:
            yield from (text, text + "\n")


def words(target):
    yield from AWKWARD
    for pattern in WORDS[target] + ["grammar/tokens.pest"]:
        for path in PROJECT.glob(pattern):
            yield from (word for word in strings(path.read_text()) if 0 < len(word) <= 24)


def main(target, folder):
    corpus = Path(folder, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in (text.encode() for text in seeds(target)):
        if len(seed) <= LONGEST:
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in set(words(target)))
    Path(folder, "dictionary").write_text("".join(f'"{entry}"\n' for entry in sorted(entries)))


if __name__ == "__main__":
    main(*sys.argv[1:])
