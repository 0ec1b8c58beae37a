/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/caps/gstcufpeers.h"

#include "gst/caps/gstcufport.h"
#include "gst/element/gstcufreport.h"

static gboolean
lists_feature (const GstCaps *caps, const gchar *feature)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);

    if (!gst_caps_features_is_any (features) && gst_caps_features_contains (features, feature))
      return TRUE;
  }
  return FALSE;
}

static gboolean
belongs_to (GstPad *pad, const gchar *klass)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  const gchar *its =
      element ? gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS) : NULL;

  return its && strstr (its, klass);
}

/* As a queue, a caps filter, the side of a bin or an analyzer does. */
static gboolean
passes_frames_on (GstPad *sinkpad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (sinkpad);

  return GST_IS_PROXY_PAD (sinkpad) || gst_caps_is_any (caps) || belongs_to (sinkpad, "Analyzer");
}

static gboolean
keep_pad (GstPad *pad, gpointer place)
{
  *(GstPad **) place = gst_object_ref (pad);
  return TRUE;
}

/* The sink pad of the element that uses the frames. NULL behind a tee, whose other branches may
 * take any caps and still expect plain frames. */
static GstPad *
find_consumer (GstPad *srcpad)
{
  g_autoptr (GstPad) sinkpad = gst_pad_get_peer (srcpad);

  while (sinkpad && passes_frames_on (sinkpad)) {
    g_autoptr (GstPad) next = NULL;

    if (!gst_pad_forward (sinkpad, keep_pad, &next))
      break;

    g_autoptr (GstPadTemplate) template = gst_pad_get_pad_template (next);
    gst_clear_object (&sinkpad);
    if (!template || GST_PAD_TEMPLATE_PRESENCE (template) != GST_PAD_REQUEST)
      sinkpad = gst_pad_get_peer (next);
  }
  return g_steal_pointer (&sinkpad);
}

static gboolean
feeds_gpu_encoder (GstPad *srcpad, const GstCaps *downstream)
{
  if (!lists_feature (downstream, GST_CUF_CUDA_FEATURE))
    return FALSE;

  /* Only such encoders list both kinds of GPU memory, so that shows one that hides its class. */
  g_autoptr (GstPad) consumer = find_consumer (srcpad);
  return consumer &&
      (belongs_to (consumer, "Encoder") || lists_feature (downstream, "memory:GLMemory"));
}

static gboolean
queue_pad (GstPad *pad, gpointer srcpads)
{
  if (!g_ptr_array_find (srcpads, pad, NULL))
    g_ptr_array_add (srcpads, gst_object_ref (pad));
  return FALSE;
}

static gboolean
encodes_as (GstPad *sinkpad, const gchar *formats)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (sinkpad);
  GstPadTemplate *template = element ? gst_element_get_pad_template (element, "src") : NULL;
  g_autoptr (GstCaps) wanted = gst_caps_from_string (formats);

  return template && !gst_caps_is_any (GST_PAD_TEMPLATE_CAPS (template)) &&
      gst_caps_can_intersect (GST_PAD_TEMPLATE_CAPS (template), wanted);
}

/* Whether the frames' way ends at this pad, or at least is its element's concern from here on. */
static gboolean
takes_over (GstPad *sinkpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (sinkpad);

  return !GST_IS_PROXY_PAD (sinkpad) && element &&
      (belongs_to (sinkpad, "Encoder") || belongs_to (sinkpad, "Deinterlace") ||
          GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK) ||
          g_str_equal (G_OBJECT_TYPE_NAME (element), "GstCufResize"));
}

static GstCufFixedColors
fixed_colors_of (GstPad *encoder_pad)
{
  return encodes_as (encoder_pad, "image/jpeg")                ? GST_CUF_COLORS_JPEG
      : encodes_as (encoder_pad, "image/webp; video/x-theora") ? GST_CUF_COLORS_BT601
                                                               : GST_CUF_COLORS_FREE;
}

/* H.265, MPEG-4 and H.264 could have fields, but these encoders write none. */
static gboolean
loses_fields (GstPad *encoder_pad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (encoder_pad);

  return encodes_as (encoder_pad,
             "video/x-vp8; video/x-vp9; video/x-av1; video/x-theora; image/jpeg; image/png; "
             "image/webp; image/gif; video/x-h265; video/mpeg, mpegversion=4") ||
      (element && g_str_equal (G_OBJECT_TYPE_NAME (element), "GstOpenh264Enc"));
}

GstCufWishes
gst_cuf_find_wishes (GstPad *srcpad, const GstCaps *downstream)
{
  g_autoptr (GPtrArray) srcpads = g_ptr_array_new_with_free_func (gst_object_unref);
  GstCufWishes wishes = { feeds_gpu_encoder (srcpad, downstream) };
  guint encoders = 0;

  queue_pad (srcpad, srcpads);
  for (guint i = 0; i < srcpads->len; i++) {
    g_autoptr (GstPad) sinkpad = gst_pad_get_peer (srcpads->pdata[i]);

    if (sinkpad && !takes_over (sinkpad)) {
      gst_pad_forward (sinkpad, queue_pad, srcpads);
    } else if (sinkpad && belongs_to (sinkpad, "Encoder") && !belongs_to (sinkpad, "Metadata")) {
      const GstCufFixedColors colors = fixed_colors_of (sinkpad);

      wishes.colors = encoders++ == 0 || wishes.colors == colors ? colors : GST_CUF_COLORS_FREE;
      wishes.progressive |= loses_fields (sinkpad);
    }
  }
  return wishes;
}

gboolean
gst_cuf_feeds_muxer (GstPad *srcpad)
{
  g_autoptr (GPtrArray) srcpads = g_ptr_array_new_with_free_func (gst_object_unref);

  queue_pad (srcpad, srcpads);
  for (guint i = 0; i < srcpads->len; i++) {
    g_autoptr (GstPad) sinkpad = gst_pad_get_peer (srcpads->pdata[i]);

    if (sinkpad && belongs_to (sinkpad, "Muxer"))
      return TRUE;
    if (sinkpad)
      gst_pad_forward (sinkpad, queue_pad, srcpads);
  }
  return FALSE;
}

GstCaps *
gst_cuf_caps_before_codec (GstPad *sinkpad)
{
  g_autoptr (GstPad) pad = gst_object_ref (sinkpad);

  while (!belongs_to (pad, "Encoder")) {
    g_autoptr (GstPad) srcpad = gst_pad_get_peer (pad);

    gst_clear_object (&pad);
    if (!srcpad || (belongs_to (srcpad, "Converter") && !belongs_to (srcpad, "Parser")) ||
        !gst_pad_forward (srcpad, keep_pad, &pad))
      return NULL;
  }
  return gst_pad_get_current_caps (pad);
}

static void
find_cause (const GstCufFormats *formats, const GstCaps *caps, CufError *cause)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const gboolean has_field_feature = lists_feature (caps, GST_CAPS_FEATURE_FORMAT_INTERLACED);
  const gchar *format = gst_structure_get_string (structure, "format");
  const gboolean takes_bayer = formats->list[0]->family == CUF_FAMILY_BAYER;
  gint width = 0, height = 0;

  gst_structure_get (structure, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  if (gst_structure_has_name (structure, "video/x-bayer") != takes_bayer)
    cuf_error_set (cause, CUF_ERROR_BAD_FRAME,
        takes_bayer ? "the video is no Bayer mosaic; if it is one, say so with capssetter"
                    : "the video is a Bayer mosaic; put cudademosaic in front");
  else if (format && !gst_cuf_formats_have (formats, cuf_format_by_name (format)))
    cuf_error_set (cause, CUF_ERROR_BAD_FRAME, "the format %s is not supported%s", format,
        takes_bayer                       ? ""
            : cuf_format_by_name (format) ? "; put videoconvert in front, or cudaresize"
                                          : "; put videoconvert in front");
  else if (MAX (width, height) > CUF_MAX_SIZE)
    cuf_error_set (cause, CUF_ERROR_BAD_FRAME, "%dx%d is too large: a side may be up to %d", width,
        height, CUF_MAX_SIZE);
  else if (gst_cuf_has_separate_fields (structure))
    cuf_error_set (cause, CUF_ERROR_BAD_FRAME, "%s",
        !has_field_feature ? "separate fields are supported only as alternate, with the caps "
                             "feature " GST_CAPS_FEATURE_FORMAT_INTERLACED
            : formats->alternate
            ? "downstream takes nothing that these single fields can become"
            : "buffers of separate fields are not supported; put cudadeinterlace in front");
}

static gboolean
is_raw (const GstStructure *structure)
{
  return gst_structure_has_name (structure, "video/x-raw") ||
      gst_structure_has_name (structure, "video/x-bayer");
}

/* The element that brings frames of this memory to us, or NULL for memory that needs none. */
static const gchar *
find_downloader (const GstCapsFeatures *features)
{
  static const gchar *const downloaders[][2] = {
    { "memory:NVMM", "nvvideoconvert (nvvidconv on a Jetson)" },
    { "memory:GLMemory", "gldownload" },
    { "memory:DMABuf", "vapostproc, or glupload ! glcolorconvert ! gldownload," },
    { "memory:VAMemory", "vapostproc" },
    { "memory:VASurface", "vaapipostproc" },
    { "memory:VulkanImage", "vulkandownload" },
    { GST_CUF_CUDA_FEATURE, "cudadownload" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (downloaders) && !gst_caps_features_is_any (features); i++) {
    if (gst_caps_features_contains (features, downloaders[i][0]))
      return downloaders[i][1];
  }
  return NULL;
}

/* The caps that an answered query offered in vain, or NULL. */
static GstCaps *
find_refused (GstQuery *query)
{
  GstCaps *caps = NULL, *result = NULL;
  gboolean accepted = TRUE;

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    gst_query_parse_accept_caps_result (query, &accepted);
  } else if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    gst_query_parse_caps (query, &caps);
    gst_query_parse_caps_result (query, &result);
    accepted = !caps || !result || !gst_caps_is_empty (result);
  }
  return !accepted && gst_caps_get_size (caps) > 0 && is_raw (gst_caps_get_structure (caps, 0))
      ? caps
      : NULL;
}

void
gst_cuf_explain_refusal (
    GstCufCore *core, const GstCufFormats *formats, GstPad *sinkpad, GstQuery *query)
{
  const GstCaps *caps = find_refused (query);
  CufError cause = { 0 };

  if (!caps)
    return;

  const GstCapsFeatures *features = gst_caps_get_features (caps, 0);
  const gchar *downloader = find_downloader (features);
  const GstCaps *supported =
      gst_cuf_formats_caps (formats, gst_cuf_backend_may_use_cuda (&core->backend));

  /* Other memory, and any filter, may be on trial, by a source that can do without it. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS || !gst_caps_is_fixed (caps) ||
      !(gst_caps_features_contains (features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY) ||
          lists_feature (caps, GST_CAPS_FEATURE_FORMAT_INTERLACED))) {
    g_autoptr (GstCaps) possible = gst_pad_peer_query_caps (sinkpad, NULL);

    if (gst_caps_is_empty (possible) || gst_caps_can_intersect (possible, supported))
      return;
  }
  if (downloader) {
    g_autofree gchar *memory = gst_caps_features_to_string (features);

    cuf_error_set (&cause, CUF_ERROR_BAD_FRAME,
        "these frames in %s are not supported; put %s in front", memory, downloader);
  } else {
    find_cause (formats, caps, &cause);
  }

  const gint hash = (gint) g_str_hash (cause.message);
  if (cause.kind != CUF_ERROR_NONE && g_atomic_int_get (&core->refusal_hash) != hash) {
    g_atomic_int_set (&core->refusal_hash, hash);
    gst_cuf_post (core->element, GST_MESSAGE_WARNING, &cause);
  }
}
