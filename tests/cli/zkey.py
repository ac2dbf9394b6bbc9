"""Where things are in a Groth16 .zkey."""

PROTOCOL, HEADER, IC, COEFFICIENTS, A, B1, B2, C, H, CONTRIBUTIONS = range(1, 11)
RECORD_BYTES = 44


def header_fields(curve):
    """The offset and size of each field of the header, by name."""
    g1, g2 = 2 * curve.base_bytes, 4 * curve.base_bytes
    sizes = {"q size": 4, "q": curve.base_bytes, "r size": 4, "r": 32}
    sizes |= {"wires": 4, "public": 4, "domain": 4}
    sizes |= {"alpha": g1, "beta1": g1, "beta": g2, "gamma": g2, "delta1": g1, "delta": g2}
    fields, offset = {}, 0
    for name, size in sizes.items():
        fields[name] = (offset, size)
        offset += size
    return fields


def with_header_field(key, curve, name, value):
    offset, size = header_fields(curve)[name]
    return key.patched(HEADER, offset, value.to_bytes(size, "little"))


def with_shuffled_records(key, generator):
    payload = key.sections[COEFFICIENTS]
    records = [payload[i : i + RECORD_BYTES] for i in range(4, len(payload), RECORD_BYTES)]
    generator.shuffle(records)
    return key.with_section(COEFFICIENTS, payload[:4] + b"".join(records))
