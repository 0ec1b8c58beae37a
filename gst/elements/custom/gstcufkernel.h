/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's kernel and its uniforms, from the properties' text to code for a GPU. */
#pragma once

#include "gst/element/gstcufreport.h"
#include "kernels/custom/custom.h"

typedef struct {
  gchar *source;
  GPtrArray *uniforms; /* the names that it reads, in the order of the job's values */
} GstCufKernel;

/* For the fields of those properties. The first two give a GstCufKernel that compiles, and the
 * last a GstStructure of doubles. */
GBytes *gst_cuf_parse_kernel (const gchar *text, CufError *error);
GBytes *gst_cuf_parse_kernel_file (const gchar *path, CufError *error);
GBytes *gst_cuf_parse_uniforms (const gchar *text, CufError *error);

/* NULL on failure, which quotes the line at fault. */
GBytes *gst_cuf_kernel_compile (const GstCufKernel *self, const CufPicture *in,
    const CufPicture *out, gint arch, CufError *error);

/* Notices those that only one of the two names. Either may be NULL. */
void gst_cuf_kernel_set_uniforms (const GstCufKernel *self, const GstStructure *given,
    gfloat values[CUF_MAX_UNIFORMS], GstCufNotices *notices);
