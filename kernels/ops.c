/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/canny/canny.h"
#include "kernels/compare/compare.h"
#include "kernels/draw/draw.h"
#include "kernels/mirror/mirror.h"
#include "kernels/redact/redact.h"
#include "kernels/resize/resize.h"
#include "kernels/shared/grey/grey.h"
#include "kernels/shared/label/label.h"
#include "kernels/tensor/tensor.h"
#include "kernels/warp/warp.h"

const CufOpClass *const cuf_op_classes[] = {
  &cuf_canny_class,
  &cuf_compare_class,
  &cuf_draw_class,
  &cuf_grey_class,
  &cuf_label_class,
  &cuf_mirror_class,
  &cuf_redact_class,
  &cuf_resize_class,
  &cuf_tensor_class,
  &cuf_warp_class,
  NULL,
};
