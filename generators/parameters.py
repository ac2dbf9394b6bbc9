"""The two curves and their four prime fields. Every other constant is derived from these."""

from dataclasses import dataclass

Fp2 = tuple[int, int]


@dataclass(frozen=True)
class Field:
    """A prime field, held in 64-bit words or, in vector lanes, in `limb_bits`-bit limbs."""

    name: str
    modulus: int
    limb_bits: int

    @property
    def words(self) -> int:
        return -(-self.modulus.bit_length() // 64)

    @property
    def limbs(self) -> int:
        return -(-self.modulus.bit_length() // self.limb_bits)

    @property
    def radix(self) -> int:
        return 1 << (64 * self.words)

    @property
    def lane_radix(self) -> int:
        return 1 << (self.limb_bits * self.limbs)

    def negated_inverse(self, bits: int) -> int:
        """Montgomery's multiplier, -1/p modulo 2^bits."""
        return -pow(self.modulus, -1, 1 << bits) % (1 << bits)

    def to_words(self, value: int) -> list[int]:
        return split(value, 64, self.words)

    def to_limbs(self, value: int) -> list[int]:
        return split(value, self.limb_bits, self.limbs)

    def to_signed_limbs(self, value: int) -> list[int]:
        """All but the top limb are at most half the limb radix in magnitude."""
        half, limbs = 1 << (self.limb_bits - 1), []
        for _ in range(self.limbs - 1):
            limbs.append((value + half) % (2 * half) - half)
            value = (value - limbs[-1]) >> self.limb_bits
        return [*limbs, value]


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + b, with its sextic twist over Fp[i]/(i^2 + 1) by xi = xi_real + i."""

    name: str
    is_bn: bool
    seed: int
    base: Field
    scalar: Field
    b: int
    xi_real: int
    g1: tuple[int, int]
    g2: tuple[Fp2, Fp2]

    @property
    def cofactors(self) -> tuple[int, int]:
        """The orders of the curve and of its twist, divided by r."""
        z = self.seed
        if self.is_bn:
            return 1, 2 * self.base.modulus - self.scalar.modulus
        of_twist = z**8 - 4 * z**7 + 5 * z**6 - 4 * z**4 + 6 * z**3 - 4 * z**2 - 4 * z + 13
        return (z - 1) ** 2 // 3, of_twist // 9


def split(value: int, bits: int, count: int) -> list[int]:
    """The digits of `value` in base 2^bits, lowest first."""
    assert 0 <= value < 1 << (bits * count)
    return [(value >> (bits * i)) & ((1 << bits) - 1) for i in range(count)]


def _bn254() -> Curve:
    z = 4965661367192848881
    order = 36 * z**4 + 36 * z**3 + 18 * z**2 + 6 * z + 1
    return Curve(
        name="bn254",
        is_bn=True,
        seed=z,
        base=Field("bn254_fq", order + 6 * z**2, 43),
        scalar=Field("bn254_fr", order, 43),
        b=3,
        xi_real=9,
        g1=(1, 2),
        g2=(
            (
                10857046999023057135944570762232829481370756359578518086990519993285655852781,
                11559732032986387107991004021392285783925812861821192530917403151452391805634,
            ),
            (
                8495653923123431417604973247489272438418190587263600148770280649306958101930,
                4082367875863433681332203403145435568316851327593401208105741076214120093531,
            ),
        ),
    )


def _bls12_381() -> Curve:
    z = -0xD201000000010000
    order = z**4 - z**2 + 1
    return Curve(
        name="bls12_381",
        is_bn=False,
        seed=z,
        base=Field("bls12_381_fq", (z - 1) ** 2 * order // 3 + z, 48),
        scalar=Field("bls12_381_fr", order, 43),
        b=4,
        xi_real=1,
        g1=(
            0x17F1D3A73197D7942695638C4FA9AC0FC3688C4F9774B905A14E3A3F171BAC586C55E83FF97A1AEFFB3AF00ADB22C6BB,
            0x08B3F481E3AAA0F1A09E30ED741D8AE4FCF5E095D5D00AF600DB18CB2C04B3EDD03CC744A2888AE40CAA232946C5E7E1,
        ),
        g2=(
            (
                0x024AA2B2F08F0A91260805272DC51051C6E47AD4FA403B02B4510B647AE3D1770BAC0326A805BBEFD48056C8C121BDB8,
                0x13E02B6052719F607DACD3A088274F65596BD0D09920B61AB5DA61BBDC7F5049334CF11213945D57E5AC7D055D042B7E,
            ),
            (
                0x0CE5D527727D6E118CC9CDC6DA2E351AADFD9BAA8CBDD3A76D429A695160D12C923AC9CC3BACA289E193548608B82801,
                0x0606C4A02EA734CC32ACD2B02BC28B99CB3E287E85A763AF267492AB572E99AB3F370D275CEC1DA1AAA9075FF05F79BE,
            ),
        ),
    )


CURVES = (_bn254(), _bls12_381())
