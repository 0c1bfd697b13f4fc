/* The bodies of the inline functions of nock/bits.h, which includes this. */

NOCK_INLINE_API int64_t nock_bitmap_size(int64_t count) {
    return (count >> 3) + ((count & 7) != 0);
}

NOCK_INLINE_API bool nock_bitmap_get(const uint8_t *bits, int64_t i) {
    return (bits[i >> 3] >> (i & 7)) & 1;
}

NOCK_INLINE_API void nock_bitmap_set(uint8_t *bits, int64_t i, bool value) {
    unsigned mask = 1U << (i & 7);
    bits[i >> 3] = (uint8_t)((bits[i >> 3] & ~mask) | (value ? mask : 0U));
}

#define NOCK_DEFINE_ACCESS(name, type)                                                             \
    NOCK_INLINE_API type nock_load_##name(const void *memory, int64_t i) {                         \
        type value;                                                                                \
        memcpy(&value, (const char *)memory + i * (int64_t)sizeof value, sizeof value);            \
        return value;                                                                              \
    }                                                                                              \
    NOCK_INLINE_API void nock_store_##name(void *memory, int64_t i, type value) {                  \
        memcpy((char *)memory + i * (int64_t)sizeof value, &value, sizeof value);                  \
    }

NOCK_DEFINE_ACCESS(int16, int16_t)
NOCK_DEFINE_ACCESS(int32, int32_t)
NOCK_DEFINE_ACCESS(int64, int64_t)
NOCK_DEFINE_ACCESS(uint16, uint16_t)
NOCK_DEFINE_ACCESS(uint32, uint32_t)
NOCK_DEFINE_ACCESS(uint64, uint64_t)
NOCK_DEFINE_ACCESS(float32, float)
NOCK_DEFINE_ACCESS(float64, double)
