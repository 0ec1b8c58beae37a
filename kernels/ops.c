/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/blobs/blobs.h"
#include "kernels/blur/blur.h"
#include "kernels/canny/canny.h"
#include "kernels/color/color.h"
#include "kernels/combine/combine.h"
#include "kernels/compare/compare.h"
#include "kernels/convert/convert.h"
#include "kernels/corners/corners.h"
#include "kernels/decode/decode.h"
#include "kernels/deinterlace/deinterlace.h"
#include "kernels/demosaic/demosaic.h"
#include "kernels/denoise/denoise.h"
#include "kernels/draw/draw.h"
#include "kernels/equalize/equalize.h"
#include "kernels/flow/flow.h"
#include "kernels/hog/hog.h"
#include "kernels/lines/lines.h"
#include "kernels/math/math.h"
#include "kernels/matte/matte.h"
#include "kernels/mirror/mirror.h"
#include "kernels/morphology/morphology.h"
#include "kernels/motion/motion.h"
#include "kernels/overlay/overlay.h"
#include "kernels/redact/redact.h"
#include "kernels/resize/resize.h"
#include "kernels/shared/grey/grey.h"
#include "kernels/shared/label/label.h"
#include "kernels/shared/light/light.h"
#include "kernels/shared/pack/pack.h"
#include "kernels/shared/rank/rank.h"
#include "kernels/shared/smooth/smooth.h"
#include "kernels/shared/weigh/weigh.h"
#include "kernels/sharpen/sharpen.h"
#include "kernels/tensor/tensor.h"
#include "kernels/threshold/threshold.h"
#include "kernels/warp/warp.h"

const CufOpClass *const cuf_op_classes[] = {
  &cuf_blobs_class,
  &cuf_blur_class,
  &cuf_canny_class,
  &cuf_color_class,
  &cuf_combine_class,
  &cuf_compare_class,
  &cuf_convert_class,
  &cuf_corners_class,
  &cuf_decode_class,
  &cuf_deinterlace_class,
  &cuf_demosaic_class,
  &cuf_denoise_class,
  &cuf_draw_class,
  &cuf_equalize_class,
  &cuf_flow_class,
  &cuf_grey_class,
  &cuf_hog_class,
  &cuf_label_class,
  &cuf_light_class,
  &cuf_lines_class,
  &cuf_math_class,
  &cuf_matte_class,
  &cuf_mirror_class,
  &cuf_morphology_class,
  &cuf_motion_class,
  &cuf_overlay_class,
  &cuf_pack_class,
  &cuf_rank_class,
  &cuf_redact_class,
  &cuf_resize_class,
  &cuf_sharpen_class,
  &cuf_smooth_class,
  &cuf_tensor_class,
  &cuf_threshold_class,
  &cuf_warp_class,
  &cuf_weigh_class,
  NULL,
};
