/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels are built for each family of input formats, so that none pays for another's registers
 * and tests. A family goes by its widest layout. Where that has two channels, a format's grids may
 * also have one. */
#pragma once

#include "kernels/device/texel.cuh"
#include "kernels/resize/job.h"
#include "kernels/shared/weigh/texels.cuh"

/* Whether the family's formats are a single grid. */
template <typename Family>
constexpr bool HAS_ONE_GRID = Family::channels != 2;

template <typename Family>
using OneChannel = Layout<Family::sample_bytes, 1, Family::channel_step / Family::sample_bytes>;

/* Calls `body` with the Layout of a grid of so many channels. */
template <typename Family, typename Body>
CUF_INLINE void
with_family_layout (int channels, Body body)
{
  if constexpr (!HAS_ONE_GRID<Family>) {
    if (channels == 1)
      return body (OneChannel<Family> ());
  }
  body (Family ());
}

/* This block's number in the tilings of the parts. */
CUF_INLINE int
block_number (const CufWeave &weave)
{
  if (!weave.columns)
    return blockIdx.x;

  const int2 place = locate_tile (blockIdx.x, weave.columns, weave.by_columns);
  const int chroma_columns = weave.columns - weave.luma_columns;

  return place.x < weave.luma_columns
      ? place.y * weave.luma_columns + place.x
      : weave.luma_blocks + place.y * chroma_columns + (place.x - weave.luma_columns);
}

using GreyFamily = Layout<1, 1>;
using PlanesFamily = Layout<1, 2>;
using DeepPlanesFamily = Layout<2, 2>;
using Packed422Family = Layout<1, 2, 2>;
using RgbFamily = Layout<1, 3>;
using RgbaFamily = Layout<1, 4>;
