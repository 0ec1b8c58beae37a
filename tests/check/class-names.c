/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatensorsplit's names, in the forms in which people keep them. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "tests/check/rig.h"

#define PLAIN "person|traffic light|car|3"
#define BOM "\xef\xbb\xbf"

static GBytes *
give_four_classes (GstElement *split, GstSample *sample)
{
  gfloat rows[4][7];

  for (gint i = 0; i < 4; i++)
    memcpy (rows[i], (const gfloat[]){ 0, 0, 0, 8, 8, 1, (gfloat) i }, sizeof rows[i]);
  return g_bytes_new (rows, sizeof rows);
}

static Rig *
named_rig (void)
{
  Rig *rig = rig_new ("width=8 height=8", "", FALSE);

  g_signal_connect (rig->split, "annotate", G_CALLBACK (give_four_classes), NULL);
  rig_add_camera (rig, 0, SMALL);
  return rig;
}

static void
expect_names (Rig *rig, const gchar *expected)
{
  g_autoptr (GString) names = g_string_new (NULL);

  rig_push_noise (rig, 0, 0);

  g_autoptr (GstBuffer) frame = rig_pull (rig, &rig->streams[0]);
  for (gint id = 1; id <= 4; id++)
    g_string_append_printf (names, "%s%s", id > 1 ? "|" : "",
        g_quark_to_string (gst_buffer_get_video_region_of_interest_meta_id (frame, id)->roi_type));
  fail_unless_equals_string (names->str, expected);
}

static void
set_file (Rig *rig, const gchar *text, gssize size)
{
  g_autofree gchar *path = NULL;

  close (g_file_open_tmp (NULL, &path, NULL));
  fail_unless (g_file_set_contents (path, text, size, NULL));
  g_object_set (rig->split, "class-names-file", path, NULL);
  g_unlink (path);
}

GST_START_TEST (names_are_read_as_text_and_from_a_file)
{
  static const gchar *const cases[][2] = {
    { "person, traffic light,car", PLAIN },
    { "person,\ntraffic light,\ncar,\n", PLAIN },
    { "person\ntraffic light\ncar\n\n", PLAIN },
    { BOM "person\r\ntraffic light \r\ncar", PLAIN },
    { "# COCO\n\nperson\rtraffic light\rcar", PLAIN },
    { "person;traffic light;car", PLAIN },
    { "person\ttraffic light\tcar", PLAIN },
    { "person;;\ntraffic light;;\ncar;;\n;;\n", PLAIN },
    { "0  person\n1  traffic light\n\n2  car", PLAIN },
    { "id,name\n0,person\n1,\"traffic light\"\n2,car\n", PLAIN },
    { "id,name,\n0,person,\n1,traffic light,\n2,car,\n", PLAIN },
    { "\"id\",\"name\"\n\"0\",\"person\"\n\"1\",\"traffic light\"\n\"2\",\"car\"\n", PLAIN },
    { "0.0,person\n1.0,traffic light\n2.0,car\n", PLAIN },
    { "name,id\nperson,0\ntraffic light,1\ncar,2\n", PLAIN },
    { "sep=,\nperson,traffic light,car\n", PLAIN },
    { "# COCO\nperson,traffic light,car\n,,\n", PLAIN },
    { "```json\n[\"person\", \"traffic light\", \"car\"]\n```\n", PLAIN },
    { "// COCO\n[\"person\", \"traffic light\", \"car\"]", PLAIN },
    { "0: person, 1: traffic light, 2: car", PLAIN },
    { "0 person\n2 car", "person|1|car|3" },
    { BOM "[\"person\", \"traffic light\",\n\"car\"]", PLAIN },
    { "'person', 'traffic light', 'car'", PLAIN },
    { "CLASSES = ('person', 'traffic light', 'car')", PLAIN },
    { "{0: 'person', 1: 'traffic light', 2: 'car'}", PLAIN },
    { "{\"car\":2,\"person\":0,\"traffic light\":1}", PLAIN },
    { "{\"0\": [\"n1\", \"person\"], \"1\": [\"n2\", \"traffic light\"], \"2\": [\"n3\", \"car\"]}",
        PLAIN },
    { "{\"d_model\": 256, \"id2label\": {\"2\": \"car\", \"0\": \"person\", \"1\": \"traffic "
      "light\"}}",
        PLAIN },
    { "path: coco\nnc: 3\nnames:\n  0: person\n  1: traffic light\n  2: car\n", PLAIN },
    { "- person\n- traffic light\n- car\n", PLAIN },
    { "tench, Tinca tinca\ngoldfish\ntabby, tabby cat\n",
        "tench, Tinca tinca|goldfish|tabby, tabby cat|3" },
    { "20 km/h\n30 km/h\nN/A", "20 km/h|30 km/h|N/A|3" },
    { "7,1,0", "7|1|0|3" },
    { "[no, null, 1e3, \"\\ud83d\\ude00\"]", "no|null|1e3|\xf0\x9f\x98\x80" },
    { "[UNK],a", "[UNK]|a|2|3" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = named_rig ();

    note_description ((*c)[0]);
    g_object_set (rig->split, "class-names", (*c)[0], NULL);
    expect_names (rig, (*c)[1]);
    g_object_set (rig->split, "class-names", NULL, NULL);
    set_file (rig, (*c)[0], -1);
    expect_names (rig, (*c)[1]);
  }
}
GST_END_TEST

GST_START_TEST (doubtful_names_are_refused_with_the_cause)
{
  static const gchar *const cases[][2] = {
    { "coco.names", "class-names-file" },
    { "/models/labels", "class-names-file" },
    { "person\n\ncar", "line 2 is empty" },
    { "1 person\n2 car", "start at 1" },
    { "0 person\n1 car\nbus", "\"bus\" has no number" },
    { "0 person\n1 car\n1 bus", "class 1 has two names" },
    { "[\"person\", \"ca", "truncated" },
    { "{\"size\": \"large\"}", "line 1 holds neither" },
    { "0 person\n70000 car", "65536" },
  };

  FOR_EACH (c, cases)
  {
    g_autoptr (Rig) rig = named_rig ();

    note_description ((*c)[0]);
    g_object_set (rig->split, "class-names", (*c)[0], NULL);
    rig_push_noise (rig, 0, 0);
    rig_expect (rig, GST_MESSAGE_ERROR, (*c)[1]);
  }
}
GST_END_TEST

GST_START_TEST (a_bad_file_leaves_the_names_as_they_were)
{
  g_autoptr (Rig) rig = named_rig ();

  set_file (rig, "person\ntraffic light\ncar", -1);
  expect_names (rig, PLAIN);
  set_file (rig, "\xff\xfep\0", 4);
  rig_expect (rig, GST_MESSAGE_WARNING, "UTF-8");
  set_file (rig, "\n", -1);
  rig_expect (rig, GST_MESSAGE_WARNING, "no names");
  g_object_set (rig->split, "class-names", "dog", NULL);
  expect_names (rig, PLAIN);
  rig_expect (rig, GST_MESSAGE_WARNING, "both set");
}
GST_END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, names_are_read_as_text_and_from_a_file);
  tcase_add_test (tests, doubtful_names_are_refused_with_the_cause);
  tcase_add_test (tests, a_bad_file_leaves_the_names_as_they_were);
}
