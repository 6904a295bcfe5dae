"""A synthetic table of all-different numbers, the same on every machine."""


def write_readings(path, rows, columns):
    forms = ("{}.{:03}", "-{}.{:03}0", "{}{:03}", "0.{}{:03}")
    lines = [",".join([*(f"x{k}" for k in range(columns)), "kind"])]
    for row in range(rows):
        numbers = [(row + 1) * (7919 + 104729 * k) % 999983 + 1000 for k in range(columns)]
        cells = [forms[k % 4].format(*divmod(n, 1000)) for k, n in enumerate(numbers)]
        if row % 17 == 5:
            cells[row % columns] = ("", "NA", "1e3", "+7.50", "007")[row % 5]
        lines.append(",".join([*cells, "high" if numbers[0] + row % 7 * 5e4 > 65e4 else "low"]))
    path.write_bytes("\n".join([*lines, ""]).encode())
