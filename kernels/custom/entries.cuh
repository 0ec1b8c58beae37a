/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernels round a user's function. NVRTC compiles this after the user's source, with the macros
 * of frame.cuh and CUF_PATCH_WIDTH. */
#pragma once

struct CufUserStep {
  const CufCustomJob &job;

  __forceinline__ void operator() (int x, int y, float codes[CUF_MAX_CHANNELS]) const
  {
    const float4 color = pixel (Frame (job, x, y, codes), x, y);
    const float rgb[] = { cuf_saturate (color.x), cuf_saturate (color.y), cuf_saturate (color.z) };

    cuf_color_apply (&job.from_rgb, rgb, codes);
    codes[CUF_ALPHA] = cuf_saturate (color.w) * job.opaque;
  }
};

extern "C" __global__ void
__launch_bounds__ (CUF_PIXEL_THREADS) cuf_custom_patches (const __grid_constant__ CufCustomJob job)
{
#if CUF_SAME_SIZE
  using Own = Arrangement<CUF_IN>;
#else
  using Own = Absent;
#endif
  map_patches<Own, Arrangement<CUF_OUT>, CUF_PATCH_WIDTH> (job.pixels, CufUserStep{ job });
}

extern "C" __global__ void
__launch_bounds__ (CUF_PIXEL_THREADS) cuf_custom_quads (const __grid_constant__ CufCustomJob job)
{
  map_quads<CUF_SAME_SIZE> (job.pixels, CufUserStep{ job });
}
