/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A separable blur. A block stages a tile of 128 samples a row. It filters the rows into sums,
 * called entries, that take their place in shared memory (across.cuh), and those down the columns
 * (down.cuh). A kernel that is too tall for shared memory takes two launches, with the entries in
 * global memory. Shared memory starts with the table of weights. */
#include "kernels/shared/smooth/down.cuh"
#include "kernels/shared/smooth/kernels.h"

/* The block's tile. Making it starts to fetch the weights. */
template <typename Kind>
struct Tile {
  int2 place;
  const CufSmoothPart &part;
  int2 corner; /* in bytes and rows */

  __device__ explicit Tile (const CufSmoothJob &job) : part (find_tile (job.parts, place))
  {
    corner = make_int2 (place.x * CUF_SMOOTH_TILE_SAMPLES * sizeof (typename Kind::Sample),
        place.y * job.tile_height);
#pragma unroll 1
    for (int at = threadIdx.x * CHUNK; at < part.weight_bytes; at += CUF_HALO_THREADS * CHUNK)
      start_copy (shared_memory () + at, (const uint8_t *) part.weights + at);
  }

  __device__ uint8_t *memory () const
  {
    return shared_memory () + part.weight_bytes;
  }

  /* From the top of the tile's halo on. */
  __device__ Entries stored_entries () const
  {
    const int pitch = part.tiling.columns * CUF_SMOOTH_ENTRY_ROW_BYTES;

    return { part.entries + size_t (corner.y / Kind::entry_rows) * pitch +
          place.x * CUF_SMOOTH_ENTRY_ROW_BYTES,
      pitch };
  }
};

template <typename Kind>
CUF_INLINE void
filter_staged (const CufSmoothPart &part, int2 corner, int tile_height, uint8_t *memory)
{
  const Entries entries = { memory, Kind::entry_rows * Kind::pitch (part) };

  filter_across<Kind> (
      part, memory + part.src.margin, cuf_smooth_summed_rows (&part, tile_height), entries);
  __syncthreads ();
  filter_down<Kind> (part, corner, tile_height, entries);
}

/* Takes the first of the usual sizes that fits, or else the code for any. */
template <typename Arithmetic, typename... Usual>
CUF_INLINE void
smooth_tile (const CufSmoothJob &job)
{
  const Tile<Arithmetic> tile (job);
  const CufSmoothPart &part = tile.part;
  const auto filter = [&] (auto kind) {
    filter_staged<decltype (kind)> (part, tile.corner, job.tile_height, tile.memory ());
    return true;
  };

  stage_tile (
      part.src, tile.corner, cuf_smooth_summed_rows (&part, job.tile_height), tile.memory ());
  if (!((Usual::fits (part) && filter (Usual ())) || ...))
    filter (Sized<Arithmetic> ());
}

/* Kernels of 3, 5 and 7 taps on one channel, the default on YUY2, and the adaptive threshold's
 * default of 11. */
CUF_INLINE void
smooth_narrow_tile (const CufSmoothJob &job)
{
  smooth_tile<Narrow, Sized<Narrow, 3, 2>, Sized<Narrow, 3, 3>, Sized<Narrow, 3, 4>,
      Sized<Narrow, 5, 4>, Sized<Narrow, 5, 6>> (job);
}

CUF_INLINE void
smooth_fine_tile (const CufSmoothJob &job)
{
  smooth_tile<Fine, Sized<Fine, 5, 11>> (job);
}

/* The default's and one of 3 taps, for luma and for a pair of chromas. */
CUF_INLINE void
smooth_deep_tile (const CufSmoothJob &job)
{
  smooth_tile<Deep, Sized<Deep, 14, 11>, Sized<Deep, 12, 5>, Sized<Deep, 6, 3>, Sized<Deep, 8, 3>> (
      job);
}

template <typename Body>
CUF_INLINE void
with_kind (const CufSmoothJob &job, Body body)
{
  if (job.arithmetic == CUF_SMOOTH_NARROW)
    body (Sized<Narrow> ());
  else if (job.arithmetic == CUF_SMOOTH_FINE)
    body (Sized<Fine> ());
  else
    body (Sized<Deep> ());
}

CUF_INLINE void
first_of_two (const CufSmoothJob &job)
{
  with_kind (job, [&] (auto kind) {
    const Tile<decltype (kind)> tile (job);
    const uint8_t *staged =
        stage_tile (tile.part.src, tile.corner, job.tile_height, tile.memory ());

    filter_across<decltype (kind)> (tile.part, staged, job.tile_height, tile.stored_entries ());
  });
}

CUF_INLINE void
second_of_two (const CufSmoothJob &job)
{
  with_kind (job, [&] (auto kind) {
    const Tile<decltype (kind)> tile (job);

    finish_copies ();
    __syncthreads ();
    filter_down<decltype (kind)> (tile.part, tile.corner, job.tile_height, tile.stored_entries ());
  });
}

CUF_DEFINE_KERNELS (CUF_SMOOTH_KERNELS)
