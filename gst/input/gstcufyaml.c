/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/input/gstcufyaml.h"

#include <string.h>
#include <yaml.h>

#include "gst/input/gstcufdialect.h"

enum {
  MAX_ANCHORS = 1000,
  /* libyaml compares each with all before it. */
  MAX_DIRECTIVES = 1000,
  /* What aliases may add to a tree, in nodes and characters. */
  MAX_ALIASED_WEIGHT = 1 << 20,
};

/* A node, and what it costs to walk it. */
typedef struct {
  GstCufNode *node;
  gsize weight;
  gint height;
} Branch;

/* A list or a mapping that has not ended yet. */
typedef struct {
  Branch branch;
  Branch *anchor;
  gboolean is_mapping;
  const gchar *key; /* of the value that comes next */
} Level;

typedef struct {
  GstCufTree *tree;
  GstCufNode *root;
  Level levels[GST_CUF_MAX_DEPTH];
  gint depth;
  GHashTable *anchors; /* from a name to a Branch, which has no node until that has ended */
  GPtrArray *branches; /* owns them, since a name can be used again */
  gsize aliased_weight;
} Builder;

static Branch *
add_anchor (Builder *builder, const yaml_char_t *name)
{
  if (!name)
    return NULL;

  Branch *branch = g_new0 (Branch, 1);
  g_ptr_array_add (builder->branches, branch);
  g_hash_table_insert (builder->anchors, g_strdup ((const gchar *) name), branch);
  return branch;
}

/* Hands a finished node to the list or the mapping around it. */
static void
finish (Builder *builder, Branch branch, Branch *anchor)
{
  if (anchor)
    *anchor = branch;
  if (builder->depth == 0) {
    if (!branch.node->text)
      builder->root = branch.node;
    return;
  }

  Level *level = &builder->levels[builder->depth - 1];
  level->branch.weight += branch.weight;
  level->branch.height = MAX (level->branch.height, branch.height + 1);
  if (level->is_mapping && !level->key) {
    level->key = branch.node->text ? branch.node->text : "";
    return;
  }
  gst_cuf_tree_add (builder->tree, level->branch.node, *branch.node)->key =
      g_steal_pointer (&level->key);
}

static gint
compare_keys (gconstpointer a, gconstpointer b)
{
  return strcmp (a, b);
}

static void
inherit (GstCufTree *tree, GstCufNode *mapping, const GstCufNode *source, GTree *keys)
{
  GST_CUF_FOR_EACH_CHILD (child, source) {
    if (child->key && !g_tree_lookup (keys, child->key))
      g_tree_insert (keys, (gpointer) child->key, gst_cuf_tree_add (tree, mapping, *child));
  }
}

/* The key << brings in those keys of other mappings that this one lacks. */
static void
merge (GstCufTree *tree, GstCufNode *mapping)
{
  const GstCufNode *found = gst_cuf_node_find (mapping, "<<");
  if (!found || found->flaw)
    return;

  g_autoptr (GTree) keys = g_tree_new (compare_keys);
  const GstCufNode own = *mapping;
  mapping->first = NULL;
  GST_CUF_FOR_EACH_CHILD (child, &own) {
    if (child != found)
      g_tree_insert (keys, (gpointer) child->key, gst_cuf_tree_add (tree, mapping, *child));
  }
  inherit (tree, mapping, found, keys);
  GST_CUF_FOR_EACH_CHILD (source, found) {
    if (!source->key)
      inherit (tree, mapping, source, keys);
  }
}

static Branch
new_branch (Builder *builder, GstCufNode model)
{
  return (Branch){ gst_cuf_tree_add (builder->tree, NULL, model), 1 };
}

/* An alias that would make the tree endless, too deep or too large becomes a flaw. Each leaves half
 * of what the limit has left, so that small ones still work after large ones. */
static gboolean
add_alias (Builder *builder, const gchar *name, guint line, CufError *error)
{
  const Branch *target = g_hash_table_lookup (builder->anchors, name);
  const gchar *flaw = NULL;

  if (!target)
    return cuf_invalid (error, "line %u: *%.40s has no anchor", line, name);
  if (!target->node)
    flaw = "it is an alias of what holds it";
  else if (builder->depth + target->height > GST_CUF_MAX_DEPTH ||
      target->weight > (MAX_ALIASED_WEIGHT - builder->aliased_weight) / 2)
    flaw = "its aliases repeat too much; write the values out";
  else
    builder->aliased_weight += target->weight;
  finish (builder,
      flaw ? new_branch (builder, (GstCufNode){ .flaw = flaw, .line = line }) : *target, NULL);
  return TRUE;
}

static void
add_scalar (Builder *builder, const yaml_event_t *event, guint line)
{
  const gchar *tag = (const gchar *) event->data.scalar.tag;
  Branch branch = new_branch (builder,
      (GstCufNode){
          .text = gst_cuf_tree_keep (builder->tree, (const gchar *) event->data.scalar.value, -1),
          .flaw = tag && g_str_has_suffix (tag, ":binary") ? GST_CUF_FLAW_BASE64 : NULL,
          .line = line,
      });

  branch.weight += event->data.scalar.length;
  finish (builder, branch, add_anchor (builder, event->data.scalar.anchor));
}

static gboolean
open_level (
    Builder *builder, const yaml_char_t *anchor, gboolean is_mapping, guint line, CufError *error)
{
  if (builder->depth == GST_CUF_MAX_DEPTH)
    return cuf_invalid (error, "line %u is nested more than %d deep", line, GST_CUF_MAX_DEPTH);
  if (builder->root)
    return cuf_invalid (
        error, "it is ambiguous: a second document starts at line %u; keep only one", line);
  builder->levels[builder->depth++] = (Level){ new_branch (builder, (GstCufNode){ .line = line }),
    add_anchor (builder, anchor), is_mapping };
  return TRUE;
}

static void
close_level (Builder *builder)
{
  const Level *level = &builder->levels[--builder->depth];

  merge (builder->tree, level->branch.node);
  finish (builder, level->branch, level->anchor);
}

static gboolean
take_event (Builder *builder, const yaml_event_t *event, CufError *error)
{
  const guint line = event->start_mark.line + 1;

  if (builder->branches->len > MAX_ANCHORS)
    return cuf_invalid (error, "it has more than %d anchors", MAX_ANCHORS);
  if (event->type == YAML_ALIAS_EVENT)
    return add_alias (builder, (const gchar *) event->data.alias.anchor, line, error);
  if (event->type == YAML_MAPPING_START_EVENT)
    return open_level (builder, event->data.mapping_start.anchor, TRUE, line, error);
  if (event->type == YAML_SEQUENCE_START_EVENT)
    return open_level (builder, event->data.sequence_start.anchor, FALSE, line, error);
  if (event->type == YAML_SCALAR_EVENT)
    add_scalar (builder, event, line);
  else if (builder->depth > 0 &&
      (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT))
    close_level (builder);
  return TRUE;
}

static gboolean
syntax_error (const yaml_parser_t *parser, const gchar *text, CufError *error)
{
  const gsize line = parser->problem_mark.line + 1;

  if (parser->error == YAML_SCANNER_ERROR &&
      (glong) parser->problem_mark.index < g_utf8_strlen (text, -1) &&
      *g_utf8_offset_to_pointer (text, (glong) parser->problem_mark.index) == '\t')
    return cuf_invalid (error, "line %zu has a tab, which YAML forbids there; use spaces", line);
  if (parser->error == YAML_READER_ERROR)
    return cuf_invalid (error, "it is not plain text: %s", parser->problem);
  return cuf_invalid (error, "it is truncated or not YAML: line %zu: %s", line,
      parser->problem ? parser->problem : "out of memory");
}

static gsize
count_directives (const gchar *text)
{
  gsize count = 0;

  for (; *text; text++)
    count += *text == '%' && strncmp (text, "%TAG", strlen ("%TAG")) == 0;
  return count;
}

const GstCufNode *
gst_cuf_yaml_parse (GstCufTree *tree, const gchar *text, CufError *error)
{
  g_autofree gchar *yaml = gst_cuf_dialect_to_yaml (text);
  g_autoptr (GHashTable) anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) branches = g_ptr_array_new_with_free_func (g_free);
  Builder builder = { tree, .anchors = anchors, .branches = branches };
  yaml_parser_t parser;
  yaml_event_t event;
  gboolean good = count_directives (yaml) <= MAX_DIRECTIVES ||
      cuf_invalid (error, "it has more than %d directives", MAX_DIRECTIVES);

  if (!yaml_parser_initialize (&parser))
    g_error ("out of memory");
  yaml_parser_set_input_string (&parser, (const guchar *) yaml, strlen (yaml));
  for (gboolean ended = FALSE; good && !ended; yaml_event_delete (&event)) {
    good = yaml_parser_parse (&parser, &event) ? take_event (&builder, &event, error)
                                               : syntax_error (&parser, yaml, error);
    ended = event.type == YAML_STREAM_END_EVENT;
  }
  yaml_parser_delete (&parser);
  if (!good)
    return NULL;
  return builder.root ? builder.root : gst_cuf_tree_add (tree, NULL, (GstCufNode){ 0 });
}
