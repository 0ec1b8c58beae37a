/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/color/gstcufbalance.h"

#include <math.h>

enum {
  STEPS = 1000 /* of a channel, either side of a property's default */
};

/* Each names its property in capitals. They say nothing of an element, so all share them. */
static const GList *
list_channels (GstColorBalance *balance)
{
  static const gchar *const labels[] = { "HUE", "SATURATION", "BRIGHTNESS", "CONTRAST" };
  static GList *channels;

  if (g_once_init_enter (&channels)) {
    GList *made = NULL;

    for (guint i = 0; i < G_N_ELEMENTS (labels); i++) {
      GstColorBalanceChannel *channel = g_object_new (GST_TYPE_COLOR_BALANCE_CHANNEL, NULL);

      channel->label = g_strdup (labels[i]);
      channel->min_value = -STEPS;
      channel->max_value = STEPS;
      made = g_list_append (made, channel);
    }
    g_once_init_leave (&channels, made);
  }
  return channels;
}

static const GParamSpec *
property_of (GstColorBalance *balance, const GstColorBalanceChannel *channel)
{
  g_autofree gchar *name = g_ascii_strdown (channel->label, -1);

  return g_object_class_find_property (G_OBJECT_GET_CLASS (balance), name);
}

static gint
get_value (GstColorBalance *balance, GstColorBalanceChannel *channel)
{
  const GParamSpec *property = property_of (balance, channel);
  gdouble value;

  g_object_get (balance, property->name, &value, NULL);
  return (gint) lround ((value - G_PARAM_SPEC_DOUBLE (property)->default_value) * STEPS);
}

static void
set_value (GstColorBalance *balance, GstColorBalanceChannel *channel, gint value)
{
  const GParamSpec *property = property_of (balance, channel);

  value = CLAMP (value, -STEPS, STEPS);
  if (value == get_value (balance, channel))
    return;
  g_object_set (balance, property->name,
      G_PARAM_SPEC_DOUBLE (property)->default_value + (gdouble) value / STEPS, NULL);
  gst_color_balance_value_changed (balance, channel, value);
}

/* playbin then leaves its own videobalance out. */
static GstColorBalanceType
get_balance_type (GstColorBalance *balance)
{
  return GST_COLOR_BALANCE_HARDWARE;
}

void
gst_cuf_balance_init (GstColorBalanceInterface *interface)
{
  interface->list_channels = list_channels;
  interface->get_value = get_value;
  interface->set_value = set_value;
  interface->get_balance_type = get_balance_type;
}
