"""Prints Markdown tables, a row at a time."""


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*("---" for _ in cells))
