/* What each value of a byte adds to a CRC-32: the sum of what its bits add. */
#include "simd/kernels.h"

#define BIT(byte, i, adds) ((byte) >> (i)&1 ? UINT32_C(adds) : 0)
#define STEP(byte)                                                                                 \
    (BIT(byte, 0, 0x77073096) ^ BIT(byte, 1, 0xEE0E612C) ^ BIT(byte, 2, 0x076DC419) ^              \
     BIT(byte, 3, 0x0EDB8832) ^ BIT(byte, 4, 0x1DB71064) ^ BIT(byte, 5, 0x3B6E20C8) ^              \
     BIT(byte, 6, 0x76DC4190) ^ BIT(byte, 7, 0xEDB88320))
#define STEPS4(byte) STEP(byte), STEP((byte) + 1), STEP((byte) + 2), STEP((byte) + 3)
#define STEPS16(byte) STEPS4(byte), STEPS4((byte) + 4), STEPS4((byte) + 8), STEPS4((byte) + 12)
#define STEPS64(byte)                                                                              \
    STEPS16(byte), STEPS16((byte) + 16), STEPS16((byte) + 32), STEPS16((byte) + 48)

const uint32_t nock_crc32_steps[256] = {STEPS64(0), STEPS64(64), STEPS64(128), STEPS64(192)};
