/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudablobs: counts and measures the connected parts of a mask, with OpenCV's results. */
#include "gst/base/gstcufanalyzer.h"
#include "gst/element/gstcufparams.h"
#include "gst/elements/gstcufbloblist.h"
#include "gst/elements/gstcufelements.h"
#include "kernels/blobs/blobs.h"

typedef struct {
  GstCufAnalyzerSettings analyzer;
  gint threshold, connectivity, min_area, max_area, max_count, output, bit_depth;
  gboolean invert;
} Settings;

enum {
  OUTPUT_FRAME,
  OUTPUT_LABELS
};

#define REGION_NAME "blob"
#define FIELD(name) GST_CUF_FIELD (Settings, name)

G_DECLARE_FINAL_TYPE (GstCufBlobs, gst_cuf_blobs, GST_CUF, BLOBS, GstCufAnalyzer)

struct _GstCufBlobs {
  GstCufAnalyzer parent;
  CufPicture picture;
};

G_DEFINE_TYPE (GstCufBlobs, gst_cuf_blobs, GST_TYPE_CUF_ANALYZER)
GST_ELEMENT_REGISTER_DEFINE (cudablobs, "cudablobs", GST_RANK_NONE, gst_cuf_blobs_get_type ());

static GST_CUF_DEFINE_ENUM (output_get_type, "GstCufBlobsOutput",
    { OUTPUT_FRAME, "The frame, untouched", "frame" },
    { OUTPUT_LABELS, "Each blob's number, in GRAY16_LE", "labels" });

static gboolean
accept_connectivity (gint neighbours, CufError *error)
{
  return neighbours == 4 || neighbours == 8 ||
      cuf_invalid (error, "%d is neither 4 nor 8", neighbours);
}

static gboolean
shape (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, GstCufShape *shape,
    GstCufComplaint *complaint)
{
  const Settings *settings = data;

  if (settings->output == OUTPUT_LABELS) {
    shape->format_rule = GST_CUF_FORMAT_GRAY16;
    shape->interlacing.fields = GST_CUF_FIELDS_MIX;
  }
  return settings->max_area == 0 || settings->max_area >= settings->min_area ||
      gst_cuf_complain (complaint, FIELD (min_area) | FIELD (max_area),
          "no area lies between min-area %d and max-area %d", settings->min_area,
          settings->max_area);
}

static gboolean
plan (GstCufFilter *filter, gconstpointer data, const GstCufVideo *in, const GstCufVideo *out,
    CufOp *op, GstCufPlan *plan, CufError *error)
{
  const Settings *settings = data;
  const CufBlobsParams params = { settings->threshold, settings->invert,
    settings->connectivity == 4, settings->min_area, settings->max_area, settings->max_count,
    settings->bit_depth, settings->output == OUTPUT_LABELS };

  GST_CUF_BLOBS (filter)->picture = in->picture;
  gst_cuf_notice_bit_depth (&plan->notices, params.bit_depth, &in->picture);
  plan->idle = !params.makes_labels;
  plan->changes_colors = params.makes_labels;
  return cuf_blobs_plan (op, &params, &in->picture, error);
}

static gboolean
read_results (GstCufAnalyzer *analyzer, gconstpointer data, CufOp *op, GstCufResults *results,
    CufError *error)
{
  const CufPicture *picture = &GST_CUF_BLOBS (analyzer)->picture;
  const CufBlobList *list = cuf_blobs_read (op, error);

  if (list)
    gst_cuf_results_set_blobs (results, list, REGION_NAME, picture, picture);
  return list != NULL;
}

static void
gst_cuf_blobs_class_init (GstCufBlobsClass *klass)
{
  GstCufFilterClass *filter_class = GST_CUF_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA blobs",
      "Filter/Analyzer/Video/Hardware",
      "Counts and measures the connected parts of a mask, as OpenCV does", GST_CUF_AUTHOR);
  gst_cuf_filter_class_set_formats (filter_class, GST_CUF_FORMATS (GST_CUF_VIDEO_FORMATS));
  filter_class->core.op_class = &cuf_blobs_class;
  filter_class->core.schema.size = sizeof (Settings);
  gst_cuf_analyzer_class_set_names (GST_CUF_ANALYZER_CLASS (klass), "cudablobs", "CudaBlobsMeta");
  GST_CUF_ANALYZER_CLASS (klass)->region_name = REGION_NAME;
  GST_CUF_ANALYZER_CLASS (klass)->read = read_results;
  filter_class->shape = shape;
  filter_class->field_rule = GST_CUF_FIELDS_KEEP;
  filter_class->plan = plan;

  gst_cuf_core_class_add (filter_class, FIELD (threshold),
      g_param_spec_int ("threshold", "Threshold", "A blob's pixels are above it, in 8-bit codes", 0,
          255, 127, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (invert),
      g_param_spec_boolean (
          "invert", "Invert", "Find the dark blobs instead", FALSE, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (connectivity),
      g_param_spec_int ("connectivity", "Connectivity",
          "8, or 4 if pixels that share only a corner do not touch", 4, 8, 8, GST_CUF_PARAM))
      ->accept = accept_connectivity;
  gst_cuf_core_class_add (filter_class, FIELD (min_area),
      g_param_spec_int ("min-area", "Min area", "Leave out blobs of fewer pixels", 0, G_MAXINT, 1,
          GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (max_area),
      g_param_spec_int ("max-area", "Max area", "Leave out blobs of more pixels (0 = no limit)", 0,
          G_MAXINT, 0, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (max_count),
      g_param_spec_int ("max-count", "Max count", "List only this many, the largest", 0,
          CUF_MAX_BLOBS, 256, GST_CUF_PARAM));
  gst_cuf_core_class_add (filter_class, FIELD (output),
      g_param_spec_enum (
          "output", "Output", "What to send on", output_get_type (), OUTPUT_FRAME, GST_CUF_PARAM));
  gst_cuf_filter_class_add_bit_depth (filter_class, FIELD (bit_depth));
}

static void
gst_cuf_blobs_init (GstCufBlobs *self)
{
}
