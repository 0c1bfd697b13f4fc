/** @file
 * Arenas: trees of arrays that are put together node by node, on one thread or several.
 *
 * Nodes are numbered from 0 in the order in which they are added, and name their children by
 * number, so children come first. Each is checked as it is added. One thread uses an arena at a
 * time: to build columns in parallel, give each thread its own and graft them in field order. The
 * result is the arena that adding the same nodes serially gives.
 *
 * Calls that return a number return -1 when they fail.
 */
#ifndef NOCK_ARENA_H
#define NOCK_ARENA_H

#include <nock/batch.h>
#include <nock/construct.h>

NOCK_BEGIN_C

/** An empty arena. */
NOCK_API nock_arena *nock_arena_create(nock_error *err);

/** Adds a node as nock_array_make() would make it, and returns its number. */
NOCK_API int64_t nock_arena_add(nock_arena *arena, const nock_parts *parts, const int64_t *children,
                                nock_error *err);

/** Adds every node of an array, sharing its buffers, and returns the number of its root. */
NOCK_API int64_t nock_arena_add_array(nock_arena *arena, const nock_array *array, nock_error *err);

/** The number of nodes. */
NOCK_API int64_t nock_arena_length(const nock_arena *arena);

/** Node `i` as an array, or NULL if there is none. Retain it only once the arena is sealed. */
NOCK_API const nock_array *nock_arena_node(const nock_arena *arena, int64_t i);

/** The number of a node's child, or -1 if there is none. A dictionary's values are its child 0. */
NOCK_API int64_t nock_arena_child(const nock_arena *arena, int64_t node, int64_t child);

/** Moves every node of `other` in, in order and without copying a buffer, and returns the number
 * that its node `root` has now. It releases `other`, whatever the outcome. */
NOCK_API int64_t nock_arena_graft(nock_arena *arena, nock_arena *other, int64_t root,
                                  nock_error *err);

/** Node `root` as an array. It releases the arena, whatever the outcome. */
NOCK_API nock_array *nock_arena_seal(nock_arena *arena, int64_t root, nock_error *err);

/** A batch of `length` rows with one node for each of the schema's columns. It releases the arena,
 * whatever the outcome. */
NOCK_API nock_batch *nock_arena_seal_batch(nock_arena *arena, const nock_schema *schema,
                                           const int64_t *columns, int64_t length, nock_error *err);

/** Releases an arena that was neither grafted nor sealed. */
NOCK_API void nock_arena_release(nock_arena *arena);

NOCK_END_C
#endif
