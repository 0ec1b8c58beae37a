/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NPP's nearest to a tensor. A frame takes a chain of six calls. Regions take the batch resize,
 * whose output is packed 8-bit RGB, after a conversion of their frame if that is NV12. */
#include "tests/bench/peers.h"

#if HAVE_NPP
#include "tests/bench/npp-api.h"

enum {
  STEP_BYTES = SCRATCH_BYTES / 8
};

typedef struct {
  NppiImageDescriptor sources[MAX_CUTS], slots[MAX_CUTS];
  NppiResizeBatchROI_Advanced rectangles[MAX_CUTS];
} Batch;

/* On the GPU: what each step of a chain leaves for the next, and each call's regions. */
typedef struct {
  uint8_t rgb[STEP_BYTES], boxed[STEP_BYTES], planes[STEP_BYTES];
  float values[STEP_BYTES / sizeof (float)];
  Batch batches[CALLS];
} Scratch;

static NppStreamContext context;
static Scratch *scratch;

static bool
prepare (const Row *row, const CufStream *stream)
{
  context = npp_context (stream);
  scratch = (Scratch *) peer_scratch (stream);
  return true;
}

static NppiRect
rectangle (CufRect rect)
{
  return (NppiRect){ rect.x, rect.y, rect.width, rect.height };
}

/* The frame itself, or where convert() puts it. */
static NppiImageDescriptor
in_rgb (const CufImage *frame)
{
  const NppiSize size = { frame->picture.width, frame->picture.height };

  return frame->picture.format->family == CUF_FAMILY_YUV
      ? (NppiImageDescriptor){ scratch->rgb, 3 * size.width, size }
      : (NppiImageDescriptor){ frame->planes[0], frame->pitches[0], size };
}

static void
convert (const Row *row, const CufImage *frame)
{
  const NppiImageDescriptor rgb = in_rgb (frame);

  if (rgb.pData != frame->planes[0])
    npp_check (row,
        nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx ((const Npp8u *[]){ frame->planes[0], frame->planes[1] },
            frame->pitches[0], rgb.pData, rgb.nStep, rgb.oSize, context));
}

static void
letterbox (const Row *row, const CufImage *frame, CufRect content, Npp16f *slot)
{
  const NppiImageDescriptor rgb = in_rgb (frame);
  const int width = row->tensor.width;
  const NppiSize size = { width, row->tensor.height }, planes = { width, 3 * size.height };
  const size_t area = (size_t) width * size.height;

  convert (row, frame);
  npp_check (row,
      nppiSet_8u_C3R_Ctx (
          (const Npp8u[]){ 114, 114, 114 }, scratch->boxed, 3 * width, size, context));
  npp_check (row,
      nppiResize_8u_C3R_Ctx (rgb.pData, rgb.nStep, rgb.oSize,
          (NppiRect){ 0, 0, rgb.oSize.width, rgb.oSize.height }, scratch->boxed, 3 * width, size,
          rectangle (content), NPPI_INTER_LINEAR, context));
  npp_check (row,
      nppiCopy_8u_C3P3R_Ctx (scratch->boxed, 3 * width,
          (Npp8u *[]){ scratch->planes, scratch->planes + area, scratch->planes + 2 * area }, width,
          size, context));
  npp_check (row,
      nppiScale_8u32f_C1R_Ctx (
          scratch->planes, width, scratch->values, 4 * width, planes, 0, 1, context));
  npp_check (row,
      nppiConvert_32f16f_C1R_Ctx (
          scratch->values, 4 * width, slot, 2 * width, planes, NPP_RND_NEAR, context));
}

/* NPP is spared the time that sending the regions takes. */
static void
begin_round (const Round *round)
{
  static Batch batches[CALLS];
  const Row *row = round->row;
  const NppiSize size = { row->tensor.width, row->tensor.height };
  const size_t slot_bytes = (size_t) 3 * size.width * size.height;

  if (!row->cuts_regions)
    return;
  for (int call = 0; call < CALLS; call++) {
    for (int i = 0; i < row->tensor.max_slots; i++) {
      batches[call].sources[i] = in_rgb (&round->src[call]);
      batches[call].slots[i] = (NppiImageDescriptor){ round->dst[call].planes[0] + i * slot_bytes,
        3 * size.width, size };
      batches[call].rectangles[i] = (NppiResizeBatchROI_Advanced){ rectangle (row->cuts[i].source),
        rectangle (row->cuts[i].content) };
    }
  }
  cudaMemcpy (scratch->batches, batches, sizeof batches, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize ();
}

static void
run (const Round *round, int call)
{
  const Row *row = round->row;
  const CufTensorParams *tensor = &row->tensor;
  const size_t slot_numbers = (size_t) 3 * tensor->width * tensor->height;
  Batch *batch = &scratch->batches[call];

  if (row->cuts_regions) {
    convert (row, &round->src[call]);
    npp_check (row,
        nppiResizeBatch_8u_C3R_Advanced_Ctx (tensor->width, tensor->height, batch->sources,
            batch->slots, batch->rectangles, tensor->max_slots, NPPI_INTER_LINEAR, context));
    return;
  }
  for (int i = 0; i < tensor->max_slots; i++) {
    const CufImage frame = cuf_image_crop (&round->src[call], row->cuts[i].source);

    letterbox (row, &frame, row->cuts[i].content,
        (Npp16f *) round->dst[call].planes[0] + i * slot_numbers);
  }
}

const Peer npp_tensor_peer = { prepare, begin_round, run };
#else
const Peer npp_tensor_peer = { 0 };
#endif
