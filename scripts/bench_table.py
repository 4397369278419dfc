#!/usr/bin/env python3
"""Prints weft-bench's JSON files as the Markdown tables of docs/performance.md, one for each device."""

import argparse
import json


def figure(value):
    return "" if value is None else f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def size(row):
    n = row["n"]
    text = f"2^{n.bit_length() - 1}" if n > 1024 and n & (n - 1) == 0 else str(n)
    return f"{text}, from element {row['offset']}" if row["offset"] else text


def line(row):
    def over_ours(time):
        return figure(time and time / row["us"])

    cells = [f"`{row['name']}`", size(row), figure(row["us"]), row["peer"] or "", figure(row["peer_us"]),
             over_ours(row["peer_us"]), figure(row["floor_us"]), over_ours(row["floor_us"])]
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=argparse.FileType(), help="a later file's rows replace an earlier's")
    devices = {}
    for file in parser.parse_args().files:
        for row in json.load(file):
            devices.setdefault(row["device"], {})[row["name"], row["n"], row["offset"]] = row
    for device, rows in devices.items():
        print(f"### {device}\n")
        print("| Row | Items | Weft, µs | Peer | Peer, µs | Ratio | Floor, µs | Of floor |")
        print("|---|---:|---:|---|---:|---:|---:|---:|")
        print(*map(line, rows.values()), "", sep="\n")


if __name__ == "__main__":
    main()
