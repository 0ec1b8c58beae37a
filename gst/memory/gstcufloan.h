/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lends a memory to a framework, through DLPack.
 *
 * A loan is one more user of the memory. The borrower's stream waits for the others, and the
 * deleter leaves a mark on that stream for them to wait for. So a framework may let go of an array
 * while its kernels are still queued, as frameworks do. Until then, no pool reuses the memory. */
#pragma once

#include "common/dlpack.h"
#include "gst/memory/gstcufdevice.h"
#include "gst/memory/gstcuflayout.h"

typedef struct {
  GstMemory *memory;          /* a twin, a CUDAMemory of the device, or system memory */
  GstCufDevice *device;       /* needed only for a CUDAMemory */
  const GstCufLayout *layout; /* of a frame on the host or in a CUDAMemory; NULL for a tensor */
  GstMapFlags access;
  gboolean is_on_host;  /* even if the memory has a side on the GPU */
  const gchar *element; /* for the log */
  /* As in DLPack, and 0 to wait on the host. The owner, which may be NULL, keeps it alive. */
  gint64 stream;
  GObject *stream_owner;
} GstCufLoanTerms;

typedef struct GstCufLoan GstCufLoan;

/* Fills in the image's planes. A tensor's numbers are the first. NULL on failure. */
GstCufLoan *gst_cuf_loan_new (const GstCufLoanTerms *terms, CufImage *image, CufError *error);

/* In place of exporting it. */
void gst_cuf_loan_cancel (GstCufLoan *self);

/* Passes the loan to a new managed tensor, whose address is the result. `view` lacks the device,
 * and its arrays are copied. `flags` are those of a versioned tensor. */
guint64 gst_cuf_loan_export (GstCufLoan *self, CufDlTensor view, gboolean versioned, guint64 flags);

/* A loan for writing is kept by its lender too, who settles it once the borrower has queued its
 * writes. The memory's later users then wait for those. */
GstCufLoan *gst_cuf_loan_keep (GstCufLoan *self);
gboolean gst_cuf_loan_settle (GstCufLoan *self, CufError *error);
