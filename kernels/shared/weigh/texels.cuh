/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* texel.h for all the texels that a thread holds. Opaque ones cost a single test together. */
#pragma once

#include "kernels/device/rows.cuh"
#include "kernels/shared/weigh/texel.h"

/* Calls `body` for each word of a word, of Words, or of an array of any of those. */
template <typename Texels, typename Body>
CUF_INLINE void
for_each_texel (Texels &texels, Body body)
{
  if constexpr (std::is_array_v<Texels>) {
    CUF_UNROLL
    for (auto &part : texels)
      for_each_texel (part, body);
  } else if constexpr (std::is_class_v<Texels>) {
    for_each_texel (texels.word, body);
  } else {
    body (texels);
  }
}

template <typename Texels>
CUF_INLINE bool
are_opaque (uint32_t alpha_bits, Texels &texels)
{
  uint32_t shared = ~0U;

  for_each_texel (texels, [&] (uint32_t texel) { shared &= texel; });
  return __builtin_expect (cuf_texel_is_opaque (alpha_bits, shared), true);
}

/* Returns whether they needed it. */
template <typename Texels>
CUF_INLINE bool
weigh_texels (const CufWeighing &weighing, Texels &texels)
{
  if (are_opaque (weighing.alpha_bits, texels))
    return false;
  for_each_texel (texels, [&] (uint32_t &texel) { texel = cuf_weigh_texel (weighing, texel); });
  return true;
}

template <typename Texels>
CUF_INLINE void
restore_texels (uint32_t alpha_bits, Texels &texels)
{
  if (!are_opaque (alpha_bits, texels))
    for_each_texel (
        texels, [&] (uint32_t &texel) { texel = cuf_restore_texel (alpha_bits, texel); });
}
