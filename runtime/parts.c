#include "runtime/parts.h"

#include "runtime/data/column.h"
#include "support/map.h"

#include <stdlib.h>
#include <string.h>

/* Where a file has an element: t.3:2.imag is at [3, 2] of "t.2". */
typedef struct {
    const char *member;
    int rank;
    int64_t indices[DATA_MAX_RANK]; /* from 1 */
} Address;

typedef struct {
    int64_t sizes[DATA_MAX_RANK];
    double *values; /* once they are read */
} Member;

static Address address_of(Arena *arena, const BmodVariable *variable, int element) {
    Address address = {.member = variable->name};
    for (const char *at = variable->element_endings.items[element]; *at; at += 1 + strcspn(at + 1, ".:")) {
        const long number = at[1] == 'r' ? 1 : at[1] == 'i' ? 2 : strtol(at + 1, NULL, 10);
        if (*at == ':')
            address.member = arena_printf(arena, "%s.%ld", address.member, number);
        else
            address.indices[address.rank++] = number;
    }
    return address;
}

bool bmod_file_gives(const BmodData *file, const BmodVariable *variable) {
    if (!variable->element_endings.count) return bmod_data_has(file, variable->name);
    Arena *arena = arena_new();
    const bool has_first = bmod_data_has(file, address_of(arena, variable, 0).member);
    arena_free(arena);
    return has_first || bmod_data_has(file, variable->name);
}

bool bmod_read_parts(Arena *arena, const BmodData *file, const BmodVariable *variable, double *out,
                     BmodError *error) {
    const int count = variable->element_endings.count;
    Address *addresses = ARENA_ARRAY(arena, Address, count);
    TextMap members = {0};
    for (int i = 0; i < count; i++) {
        addresses[i] = address_of(arena, variable, i);
        if (!text_map_get(&members, addresses[i].member))
            text_map_set(arena, &members, addresses[i].member, ARENA_NEW(arena, Member));
        /* A member's last element has its largest indices. */
        Member *member = text_map_get(&members, addresses[i].member);
        memcpy(member->sizes, addresses[i].indices, sizeof member->sizes);
    }
    for (int i = 0; i < count; i++) {
        const Address *address = &addresses[i];
        Member *member = text_map_get(&members, address->member);
        if (!member->values) {
            member->values = bmod_array_in(arena, shape_count(address->rank, member->sizes));
            if (!bmod_data_reals(file, address->member, address->rank, member->sizes, member->values, error))
                return false;
        }
        int64_t position = 0;
        for (int d = 0; d < address->rank; d++)
            position = position * member->sizes[d] + address->indices[d] - 1;
        out[i] = member->values[position];
    }
    return true;
}
