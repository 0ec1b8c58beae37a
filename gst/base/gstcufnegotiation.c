/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/base/gstcufnegotiation.h"

#include "gst/caps/gstcuffixate.h"
#include "gst/caps/gstcufpeers.h"
#include "gst/element/gstcufreport.h"

void
gst_cuf_negotiation_init (
    GstCufNegotiation *self, GstBaseTransform *base, GstCufCore *core, GstCufFindShape find_shape)
{
  *self = (GstCufNegotiation){ base, core, find_shape };
  g_mutex_init (&self->lock);
}

static void
forget_way_back (GstCufNegotiation *self)
{
  g_clear_pointer (&self->before.values, gst_cuf_values_free);
  gst_clear_caps (&self->before.caps);
  self->before.frames = 0;
}

static void
set_in_caps (GstCufNegotiation *self, GstCaps *caps)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  gst_caps_replace (&self->in_caps, caps);
  self->input.picture.format = NULL;
  self->has_mixed_fields = FALSE;
  forget_way_back (self);
  gst_clear_caps (&self->held.caps);
}

void
gst_cuf_negotiation_stop (GstCufNegotiation *self)
{
  set_in_caps (self, NULL);
  gst_cuf_port_clear (&self->in);
  gst_cuf_port_clear (&self->out);
  self->blocked = FALSE;
}

void
gst_cuf_negotiation_clear (GstCufNegotiation *self)
{
  g_mutex_clear (&self->lock);
}

/* Bad settings have a shape too. What is wrong with them is reported once they are to be used. */
static GstCufShape
shape_of (const GstCufNegotiation *self, const GstCufValues *values, const GstCufVideo *in)
{
  GstCufShape shape;

  self->find_shape (self->base, values->data, in, &shape, &(GstCufComplaint){ 0 });
  return shape;
}

/* What the input's caps become, with the size that its crop meta leaves. */
static GstCaps *
transform_input (
    GstCufNegotiation *self, const GstCufShape *shape, const GstCaps *caps, const GstCufPort *port)
{
  g_autoptr (GstCaps) input = gst_cuf_caps_of_frames (shape, caps);
  GstStructure *structure = gst_caps_get_structure (input, 0);
  const gboolean cuda = gst_cuf_backend_may_use_cuda (&self->core->backend);

  if (!gst_caps_can_intersect (
          input, gst_cuf_formats_caps (gst_cuf_shape_formats (shape, GST_PAD_SINK), cuda)))
    return gst_caps_new_empty ();
  if (!gst_cuf_port_is_alternate (port))
    gst_caps_set_features (input, 0, NULL);
  gst_cuf_port_spell_out (port, structure);
  if (shape->size_rule == GST_CUF_SIZE_KEEP)
    gst_structure_set (structure, "width", G_TYPE_INT, shape->natural_width, "height", G_TYPE_INT,
        shape->natural_height, NULL);
  if (!gst_structure_has_field (structure, "framerate"))
    gst_structure_set (structure, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  if (!gst_structure_has_field (structure, "pixel-aspect-ratio"))
    gst_structure_set (structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, NULL);
  return gst_cuf_caps_transform (shape, GST_PAD_SINK, input, cuda);
}

/* A negotiation sees one shape from start to end, whatever is set meanwhile. */
static GstCufShape
shape_for_input (GstCufNegotiation *self, const GstCaps *caps, const GstCufVideo *in)
{
  g_autoptr (GstCufValues) values = gst_cuf_settings_snapshot (&self->core->settings, NULL);

  g_mutex_lock (&self->lock);
  const gboolean is_current =
      in && self->in_caps && self->shape.formats && gst_caps_is_equal (caps, self->in_caps);
  const GstCufShape current = self->shape;
  g_mutex_unlock (&self->lock);
  return is_current ? current : shape_of (self, values, in);
}

static GstCaps *
transform_upstream (GstCufNegotiation *self, const GstCaps *caps)
{
  GstCufPort port = { 0 };
  const gboolean is_input = gst_cuf_port_set_caps (&port, caps);
  const GstCufVideo video = { port.picture,
    is_input ? (gdouble) port.info.par_n / port.info.par_d : 1, &port.info };
  const GstCufShape shape = shape_for_input (self, caps, is_input ? &video : NULL);

  return is_input ? transform_input (self, &shape, caps, &port)
                  : gst_cuf_caps_transform (&shape, GST_PAD_SINK, caps,
                        gst_cuf_backend_may_use_cuda (&self->core->backend));
}

static gboolean
has_gray8_output (GstBaseTransform *base)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (base->srcpad);

  return caps &&
      g_strcmp0 (gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), "GRAY8") ==
      0;
}

static GstCaps *
inputs_for (GstCufNegotiation *self, const GstCufValues *values, const GstCaps *caps)
{
  GstCufShape shape = shape_of (self, values, NULL);

  /* An input that is already being made grey must stay welcome. */
  shape.draws_color &= !has_gray8_output (self->base);
  return gst_cuf_caps_transform (
      &shape, GST_PAD_SRC, caps, gst_cuf_backend_may_use_cuda (&self->core->backend));
}

/* New settings apply from the next buffer, which has to be able to come whether downstream turns
 * out to take them or not. So upstream may send what suits them, or else the active ones. */
static GstCaps *
transform_downstream (GstCufNegotiation *self, const GstCaps *caps)
{
  g_autoptr (GstCufValues) coming = NULL;
  g_autoptr (GstCufValues) values = gst_cuf_settings_snapshot (&self->core->settings, &coming);

  return gst_caps_merge (coming ? inputs_for (self, coming, caps) : gst_caps_new_empty (),
      inputs_for (self, values, caps));
}

GstCaps *
gst_cuf_negotiation_transform_caps (
    GstCufNegotiation *self, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) result = direction == GST_PAD_SINK ? transform_upstream (self, caps)
                                                         : transform_downstream (self, caps);

  GST_LOG_OBJECT (self->base,
      "with %" GST_PTR_FORMAT " on the %s pad, the other can have %" GST_PTR_FORMAT, caps,
      direction == GST_PAD_SINK ? "sink" : "source", result);
  return filter ? gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&result);
}

/* The parent class transforms the filter forwards and the peer's answer back, and the settings can
 * change in between. This transforms once. */
void
gst_cuf_negotiation_answer_caps (
    GstCufNegotiation *self, GstPadDirection direction, GstQuery *query)
{
  GstPad *other_pad = direction == GST_PAD_SINK ? self->base->srcpad : self->base->sinkpad;
  g_autoptr (GstCaps) peer_caps = gst_pad_peer_query_caps (other_pad, NULL);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps =
      gst_cuf_negotiation_transform_caps (self, GST_PAD_DIRECTION (other_pad), peer_caps, filter);
  if (direction == GST_PAD_SINK)
    gst_cuf_answer_with_formats (query, caps);
  else
    gst_query_set_caps_result (query, caps);
}

/* Most muxers end the stream on any change of caps. So before one, the current caps stay unless
 * the picture's size or look would suffer. */
static gboolean
should_keep_caps (GstCufNegotiation *self, const GstCufShape *shape, const GstCaps *current,
    const GstCaps *chosen)
{
  const gboolean changes_light =
      shape->format_rule == GST_CUF_FORMAT_CONVERT && shape->color.mode != CUF_COLOR_NONE;
  GstCufPort now = { 0 }, next = { 0 };

  return !gst_caps_is_equal (current, chosen) && gst_cuf_port_set_caps (&now, current) &&
      gst_cuf_port_set_caps (&next, chosen) && now.info.width == next.info.width &&
      now.info.height == next.info.height &&
      now.picture.format->family == next.picture.format->family &&
      (changes_light ||
          !gst_cuf_colors_look_different (&next.info.colorimetry, &now.info.colorimetry)) &&
      gst_cuf_feeds_muxer (self->base->srcpad);
}

/* The output's caps for the current input. NULL if downstream takes none. */
static GstCaps *
choose_caps (GstCufNegotiation *self, const GstCufShape *shape)
{
  g_autoptr (GstCaps) possible = transform_input (self, shape, self->in_caps, &self->in);
  /* Without a filter: its order would hide downstream's, and an encoder would answer with the
   * input's colorimetry on every format. */
  g_autoptr (GstCaps) downstream = gst_pad_peer_query_caps (self->base->srcpad, NULL);
  g_autoptr (GstCaps) allowed =
      gst_caps_intersect_full (possible, downstream, GST_CAPS_INTERSECT_FIRST);

  GST_DEBUG_OBJECT (self->base,
      "the settings demand %dx%d (0 is free), and would otherwise give %dx%d", shape->width,
      shape->height, shape->natural_width, shape->natural_height);
  GST_DEBUG_OBJECT (self->base, "this input can become %" GST_PTR_FORMAT, possible);
  GST_DEBUG_OBJECT (self->base, "downstream takes %" GST_PTR_FORMAT, downstream);
  if (gst_caps_is_empty (allowed)) {
    GST_INFO_OBJECT (self->base, "downstream takes nothing that this input can become");
    return NULL;
  }

  /* A value that passes through one which keeps the fields must not change the caps each time. */
  GstCufShape preferred = *shape;
  if (self->has_mixed_fields && shape->interlacing.fields == GST_CUF_FIELDS_KEEP)
    preferred.interlacing.fields = GST_CUF_FIELDS_MIX;

  GstCaps *chosen = gst_cuf_fixate (&preferred, &self->in, self->in_caps, allowed, downstream,
      gst_cuf_find_wishes (self->base->srcpad, downstream));
  GST_DEBUG_OBJECT (self->base, "of those, the least work is %" GST_PTR_FORMAT, chosen);

  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->base->srcpad);
  if (current && gst_caps_is_subset (current, allowed) &&
      should_keep_caps (self, shape, current, chosen))
    gst_caps_replace (&chosen, current);
  return chosen;
}

GstCaps *
gst_cuf_negotiation_fixate_caps (GstCufNegotiation *self, GstPadDirection direction)
{
  GstCaps *chosen =
      direction == GST_PAD_SINK && self->in_caps ? choose_caps (self, &self->shape) : NULL;

  return chosen ? chosen : gst_caps_new_empty ();
}

gboolean
gst_cuf_negotiation_set_caps (GstCufNegotiation *self, GstCaps *in_caps, GstCaps *out_caps)
{
  GST_INFO_OBJECT (
      self->base, "negotiated %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, in_caps, out_caps);
  self->core->needs_plan = TRUE;
  return self->in_caps && gst_caps_is_equal (in_caps, self->in_caps) &&
      gst_cuf_port_set_caps (&self->out, out_caps);
}

/* A GstCufValidate. While frames flow, a new shape must also suit downstream. */
static gboolean
validate (gpointer data, gconstpointer values, GstCufComplaint *complaint)
{
  GstCufNegotiation *self = data;
  GstCufShape shape;

  if (!self->find_shape (self->base, values, &self->input, &shape, complaint))
    return FALSE;
  if (!self->core->settings.started ||
      (!self->going_back && gst_cuf_shape_equal (&shape, &self->shape)))
    return TRUE;

  g_autoptr (GstCaps) caps = choose_caps (self, &shape);
  const GstCaps *only = self->going_back ? self->before.caps : self->held.caps;
  if (caps && (!only || gst_caps_is_equal (caps, only)))
    return TRUE;
  self->held.frames = 0;
  return gst_cuf_complain (complaint, 0, "downstream does not take the new %s",
      shape.format_rule != self->shape.format_rule ? "format"
          : shape.interlacing.fields >= GST_CUF_FIELDS_REMOVE ||
              self->shape.interlacing.fields >= GST_CUF_FIELDS_REMOVE
          ? "frame rate or interlacing"
          : "size");
}

/* Takes `earlier`, the values before these, unless the input has changed too. */
static void
follow_active_settings (GstCufNegotiation *self, GstCufValues **earlier)
{
  const GstCufShape shape = shape_of (self, self->core->settings.active, &self->input);

  self->has_mixed_fields |= shape.interlacing.fields == GST_CUF_FIELDS_MIX;
  if (gst_cuf_shape_equal (&shape, &self->shape))
    return;
  g_mutex_lock (&self->lock);
  self->shape = shape;
  g_mutex_unlock (&self->lock);

  /* Renegotiating makes a new pool, which a crop that moves on every frame must not cost. */
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->base->srcpad);
  g_autoptr (GstCaps) chosen = current ? choose_caps (self, &shape) : NULL;
  if (!chosen || !gst_caps_is_equal (chosen, current)) {
    GST_DEBUG_OBJECT (self->base, "the output needs new caps");
    gst_base_transform_reconfigure_src (self->base);
    if (*earlier && current && !self->going_back &&
        (!self->before.values || self->before.frames > 0)) {
      forget_way_back (self);
      self->before.values = g_steal_pointer (earlier);
      self->before.caps = gst_caps_ref (current);
    }
  }
}

gboolean
gst_cuf_negotiation_take_picture (
    GstCufNegotiation *self, const CufPicture *input, gboolean interlaced)
{
  const gboolean new_input =
      !self->input.picture.format || !cuf_picture_equal (input, &self->input.picture);
  CufError *error = gst_cuf_core_new_error (self->core);

  self->core->needs_plan |= interlaced != self->input.interlaced;
  self->input = (GstCufVideo){ *input, (gdouble) self->in.info.par_n / self->in.info.par_d,
    &self->in.info, interlaced };
  g_autoptr (GstCufValues) earlier = NULL;
  const GstCufUpdate update =
      gst_cuf_settings_update (&self->core->settings, new_input, validate, self, &earlier, error);
  self->core->needs_plan |= update != GST_CUF_SETTINGS_SAME;
  if (new_input || !self->core->settings.started)
    g_clear_pointer (&earlier, gst_cuf_values_free);
  if (update == GST_CUF_SETTINGS_NEW)
    follow_active_settings (self, &earlier);
  if (update != GST_CUF_SETTINGS_BAD)
    return TRUE;

  self->input.picture.format = NULL; /* so that the next frame is checked again */
  gst_cuf_core_fail (self->core, error);
  return FALSE;
}

gboolean
gst_cuf_negotiation_refresh (GstCufNegotiation *self)
{
  const CufPicture input = self->input.picture;

  return !input.format || gst_cuf_negotiation_take_picture (self, &input, self->input.interlaced);
}

gboolean
gst_cuf_negotiation_take_caps (GstCufNegotiation *self, GstCaps *caps)
{
  if (self->in_caps && gst_caps_is_equal (caps, self->in_caps))
    return gst_cuf_negotiation_refresh (self);

  set_in_caps (self, caps);
  if (gst_cuf_port_set_caps (&self->in, caps) &&
      gst_cuf_negotiation_take_picture (self, &self->in.picture,
          self->in.info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
              gst_cuf_port_is_alternate (&self->in)))
    return TRUE;
  GST_INFO_OBJECT (self->base, "refusing %" GST_PTR_FORMAT, caps);
  set_in_caps (self, NULL);
  return FALSE;
}

static gboolean
downstream_takes_input (GstCufNegotiation *self)
{
  g_autoptr (GstCaps) caps = choose_caps (self, &self->shape);

  return caps != NULL;
}

/* Takes back those changes of the settings that gave the output new caps. */
static gboolean
go_back (GstCufNegotiation *self)
{
  gst_cuf_settings_rewind (&self->core->settings, self->before.values);
  self->going_back = TRUE;
  const gboolean went_back = gst_cuf_negotiation_refresh (self);
  self->going_back = FALSE;
  forget_way_back (self);
  gst_base_transform_reconfigure_src (self->base);
  return went_back;
}

/* Behind a queue, downstream can agree to new caps and think better of it before they are sent. */
static gboolean
unblock_by_going_back (GstCufNegotiation *self)
{
  g_autoptr (GstCaps) still_taken =
      self->before.values ? gst_pad_peer_query_caps (self->base->srcpad, self->before.caps) : NULL;

  return still_taken && !gst_caps_is_empty (still_taken) && go_back (self) &&
      downstream_takes_input (self);
}

static gboolean
unblock_by_refused_settings (GstCufNegotiation *self)
{
  return gst_cuf_settings_retry_refused (&self->core->settings, validate, self) &&
      gst_cuf_negotiation_refresh (self) && downstream_takes_input (self);
}

gboolean
gst_cuf_negotiation_find_output (GstCufNegotiation *self)
{
  const gboolean was_blocked = self->blocked;

  self->blocked = self->core->settings.started && self->input.picture.format &&
      gst_pad_needs_reconfigure (self->base->srcpad) && !downstream_takes_input (self) &&
      !unblock_by_going_back (self) && !unblock_by_refused_settings (self);
  if (self->blocked && !was_blocked)
    GST_ELEMENT_WARNING (self->base, STREAM, FORMAT,
        ("downstream takes nothing that %s %dx%d can become; dropping frames until either changes",
            self->in.picture.format->name, self->input.picture.width, self->input.picture.height),
        (NULL));
  return !self->blocked;
}

gboolean
gst_cuf_negotiation_take_flow (GstCufNegotiation *self, GstFlowReturn flow)
{
  if (self->held.caps && ++self->held.frames > GST_CUF_QUIET_FRAMES)
    gst_clear_caps (&self->held.caps);
  if (!self->before.values)
    return FALSE;
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    if (gst_cuf_feeds_muxer (self->base->srcpad))
      gst_caps_replace (&self->held.caps, self->before.caps);
    return go_back (self);
  }
  /* An encoder may hold that many frames back. */
  if (++self->before.frames > GST_CUF_QUIET_FRAMES)
    forget_way_back (self);
  return FALSE;
}
