#include "collector/root/manifest.h"

#include <string.h>
#include <sys/stat.h>

#include "collector/root/tree.h"

#define ADVICE "Make it with `docker save IMAGE` or `skopeo copy SOURCE oci-archive:FILE`."

enum {
    MAX_DOCUMENT_BYTES = 4 << 20,
    MAX_DESCRIPTORS = 1024, /* in all indexes together, which also ends a cycle of them */
};

/* The images of an archive. Two names for one image count once. */
struct search {
    const char *folder;
    struct manifest *found;
    char *found_config;
    GString *platforms; /* of the others */
    int descriptors;
};

static const char *text_of(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

/* NULL unless the archive has such a file. */
static char *find_file(const struct search *search, const char *name)
{
    g_autofree char *path = name ? tree_resolve(search->folder, name, TREE_FOLLOW) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static char *require_file(const struct search *search, const char *name, GError **error)
{
    char *path = find_file(search, name);
    if (!path)
        error_set(error, "bad_image",
                  "The image's archive lacks \"%.200s\", which it lists. " ADVICE,
                  name ? name : "");
    return path;
}

static json_t *read_document(const struct search *search, const char *name, GError **error)
{
    g_autofree char *path = require_file(search, name, error);
    if (!path)
        return NULL;
    struct stat status;
    json_error_t problem = {.text = "it is over 4 MiB"};
    json_t *document = stat(path, &status) == 0 && status.st_size <= MAX_DOCUMENT_BYTES
                           ? json_load_file(path, JSON_ALLOW_NUL, &problem)
                           : NULL;
    if (!document)
        error_set(error, "bad_image", "The image's \"%.200s\" cannot be read as JSON: %s.", name,
                  problem.text);
    return document;
}

/* A descriptor's digest, ALGORITHM:HASH, names the file blobs/ALGORITHM/HASH. */
static char *blob_name(const json_t *descriptor)
{
    return g_strdelimit(g_strconcat("blobs/", text_of(descriptor, "digest"), NULL), ":", '/');
}

/* One that does not say is taken to fit. Attestations have the platform unknown/unknown. */
static bool check_platform(struct search *search, const json_t *platform)
{
    const char *system = text_of(platform, "os"), *machine = text_of(platform, "architecture");
    if ((!*system || g_str_equal(system, "linux")) && (!*machine || g_str_equal(machine, "amd64")))
        return true;
    if (!g_str_equal(system, "unknown") && search->platforms->len < 200)
        g_string_append_printf(search->platforms, "%s%.20s/%.20s",
                               search->platforms->len ? ", " : "", system, machine);
    return false;
}

/* `layers` is an array of names in the archive. */
static bool take_image(struct search *search, const char *config_name, const json_t *layers,
                       GError **error)
{
    g_autoptr(json_t) config = read_document(search, config_name, error);
    if (!config || !check_platform(search, config))
        return config != NULL;
    if (search->found_config)
        return g_str_equal(search->found_config, config_name) ||
               fail(error, "bad_image",
                    "The archive holds more than one image for linux/amd64. Save only one.");
    if (json_array_size(layers) == 0 || json_array_size(layers) > MANIFEST_MAX_LAYERS)
        return fail(error, "bad_image", "The image has %zu layers. It must have from 1 to %d.",
                    json_array_size(layers), MANIFEST_MAX_LAYERS);
    search->found_config = g_strdup(config_name);
    search->found->config = g_steal_pointer(&config);
    for (size_t i = 0; i < json_array_size(layers); i++) {
        char *path = require_file(search, json_string_value(json_array_get(layers, i)), error);
        if (!path)
            return false;
        g_ptr_array_add(search->found->layers, path);
    }
    return true;
}

static bool take_manifest(struct search *search, const json_t *manifest, GError **error)
{
    /* Signatures and the like are listed as images are, with a configuration of another type. */
    const json_t *config = json_object_get(manifest, "config");
    if (*text_of(config, "mediaType") && !strstr(text_of(config, "mediaType"), ".image."))
        return true;
    const json_t *descriptors = json_object_get(manifest, "layers");
    g_autoptr(json_t) layers = json_array();
    for (size_t i = 0; i < json_array_size(descriptors); i++) {
        g_autofree char *name = blob_name(json_array_get(descriptors, i));
        json_array_append_new(layers, json_string(name));
    }
    g_autofree char *config_name = blob_name(config);
    return take_image(search, config_name, layers, error);
}

static const char *variant_of(const json_t *descriptor)
{
    const char *variant = text_of(json_object_get(descriptor, "platform"), "variant");
    return *variant ? variant : "v1";
}

/*
 * Adds to `documents` those that an index lists for this platform, in the plainest variant of it.
 * An archive of one platform may keep the index of them all, and lack the others' files.
 */
static bool take_index(struct search *search, const json_t *index, json_t *documents,
                       GError **error)
{
    const json_t *descriptors = json_object_get(index, "manifests");
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(g_free);
    const char *variant = NULL;
    for (size_t i = 0; i < json_array_size(descriptors); i++) {
        if (++search->descriptors > MAX_DESCRIPTORS)
            return fail(error, "bad_image", "The image's indexes list more than %d manifests.",
                        MAX_DESCRIPTORS);
        const json_t *descriptor = json_array_get(descriptors, i);
        g_autofree char *name = blob_name(descriptor), *path = find_file(search, name);
        if (!path || !check_platform(search, json_object_get(descriptor, "platform")))
            continue;
        if (!variant || strcmp(variant_of(descriptor), variant) < 0) {
            variant = variant_of(descriptor);
            g_ptr_array_set_size(chosen, 0);
        }
        if (g_str_equal(variant_of(descriptor), variant))
            g_ptr_array_add(chosen, g_steal_pointer(&name));
    }
    for (guint i = 0; i < chosen->len; i++)
        if (json_array_append_new(documents, read_document(search, chosen->pdata[i], error)) < 0)
            return false;
    return true;
}

static bool search_oci(struct search *search, GError **error)
{
    g_autoptr(json_t) documents = json_array();
    if (json_array_append_new(documents, read_document(search, "index.json", error)) < 0)
        return false;
    for (size_t i = 0; i < json_array_size(documents); i++) {
        const json_t *document = json_array_get(documents, i);
        if (!(json_object_get(document, "config") ? take_manifest(search, document, error)
                                                  : take_index(search, document, documents, error)))
            return false;
    }
    return true;
}

static bool search_docker(struct search *search, GError **error)
{
    g_autoptr(json_t) images = read_document(search, "manifest.json", error);
    if (json_array_size(images) > MAX_DESCRIPTORS)
        return fail(error, "bad_image", "The archive lists more than %d images.", MAX_DESCRIPTORS);
    for (size_t i = 0; i < json_array_size(images); i++) {
        const json_t *image = json_array_get(images, i);
        if (!take_image(search, text_of(image, "Config"), json_object_get(image, "Layers"), error))
            return false;
    }
    return images != NULL;
}

bool manifest_read(struct manifest *manifest, const char *folder, GError **error)
{
    *manifest = (struct manifest){.layers = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GString) platforms = g_string_new(NULL);
    struct search search = {.folder = folder, .found = manifest, .platforms = platforms};
    g_autofree char *oci = find_file(&search, "index.json");
    g_autofree char *docker = find_file(&search, "manifest.json");
    if (!oci && !docker)
        return fail(error, "bad_image",
                    "The image's archive has neither index.json nor manifest.json, like the "
                    "output of `docker export`. " ADVICE);
    /* Docker writes both, and may leave the index empty for an image that has no name. */
    bool searched =
        (!oci || search_oci(&search, error)) &&
        (!docker || manifest->config || platforms->len || search_docker(&search, error));
    g_free(search.found_config);
    if (!searched || manifest->config)
        return searched;
    if (platforms->len == 0)
        return fail(error, "bad_image", "The archive holds no image. " ADVICE);
    return fail(error, "bad_image",
                "The image is for %s. Build or pull it with --platform linux/amd64.",
                platforms->str);
}

void manifest_clear(struct manifest *manifest)
{
    g_clear_pointer(&manifest->config, json_decref);
    g_clear_pointer(&manifest->layers, g_ptr_array_unref);
}
