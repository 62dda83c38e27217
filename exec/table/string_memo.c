#include "exec/table/string_memo.h"

#include <string.h>

enum { KEY_BYTES = 8 * RF_MEMO_WORDS };

int64_t rf_memo_reach(const rf_string *strings, int64_t count) {
    int64_t reach = count > 0;
    while (reach < count &&
           strings[reach - 1].bytes + strings[reach - 1].size == strings[reach].bytes)
        reach++;
    for (int64_t after = 0; reach > 0 && (after += strings[reach - 1].size) < KEY_BYTES;)
        reach--;
    return reach;
}

/* Gives its place. A string that is too long gets a size that no entry has. */
RF_INLINE uint64_t make_key(rf_string string, rf_memo_entry *key) {
    static const uint64_t ones[2 * RF_MEMO_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    static const uint64_t factors[RF_MEMO_WORDS] = {0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9,
                                                    0x94D049BB133111EB};
    const char *masks = (const char *)ones + KEY_BYTES - rf_min64(string.size, KEY_BYTES);
    uint64_t hash = 0;
    for (int i = 0; i < RF_MEMO_WORDS; i++) {
        uint64_t word, mask;
        memcpy(&word, string.bytes + 8 * i, 8);
        memcpy(&mask, masks + 8 * i, 8);
        key->words[i] = word & mask;
        hash += key->words[i] * factors[i];
    }
    key->size_and_one = (int32_t)rf_min64(string.size, KEY_BYTES + 1) + 1;
    return (hash ^ hash >> 32) * factors[0] >> (64 - RF_MEMO_BITS);
}

void rf_memo_find(const rf_string_memo *memo, const rf_string *strings, int64_t reach,
                  int32_t *codes, uint64_t *missing) {
    for (int64_t first = 0; first < reach; first += 64) {
        uint64_t found = 0;
        for (int64_t i = rf_min64(first + 64, reach) - 1; i >= first; i--) {
            rf_memo_entry key;
            const rf_memo_entry *entry = &memo->entries[make_key(strings[i], &key)];
            uint64_t difference = (uint32_t)(entry->size_and_one ^ key.size_and_one);
            for (int word = 0; word < RF_MEMO_WORDS; word++)
                difference |= entry->words[word] ^ key.words[word];
            codes[i] = entry->code;
            found = 2 * found + (difference == 0);
        }
        missing[first / 64] &= ~found;
    }
}

void rf_memo_add(rf_string_memo *memo, rf_string string, int32_t code) {
    rf_memo_entry key = {.code = code};
    const uint64_t place = make_key(string, &key);
    if (string.size <= KEY_BYTES)
        memo->entries[place] = key;
}
