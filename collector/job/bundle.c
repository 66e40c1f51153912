#include "collector/job/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <string.h>

#include "collector/root/unpacked.h"
#include "common/protocol/job_error.h"
#include "common/util/error.h"

typedef struct archive archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive, archive_free)

enum {
    READ_BYTES = 256 << 10
};

struct unpacking {
    struct archive *reader;
    struct archive *writer;
    const struct job_spec *spec;
    struct unpacked unpacked;
};

char *bundle_path(const char *path)
{
    if (g_path_is_absolute(path))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **part = parts; *part; part++) {
        if (g_str_equal(*part, "..")) {
            if (kept->len == 0)
                return NULL;
            g_ptr_array_remove_index(kept, kept->len - 1);
        } else if (**part && !g_str_equal(*part, ".")) {
            g_ptr_array_add(kept, *part);
        }
    }
    if (kept->len == 0)
        return g_strdup(".");
    g_ptr_array_add(kept, NULL);
    return g_strjoinv("/", (char **)kept->pdata);
}

static bool stays_inside(const char *path)
{
    g_autofree char *plain = bundle_path(path);
    return plain != NULL;
}

static const char *reason(struct archive *source)
{
    return archive_error_string(source) ? archive_error_string(source) : "it ends too early";
}

static bool unreadable(const struct unpacking *unpacking, GError **error)
{
    return fail(
        error, "bad_bundle",
        "The bundle cannot be read: %s. Send a complete, unencrypted tar (plain, gzip, xz or "
        "zstd) or zip; upload a single program as `binary`.",
        reason(unpacking->reader));
}

static bool too_large(const struct unpacking *unpacking, GError **error)
{
    return job_error_disk_limit(unpacking->spec, "The unpacked bundle", error);
}

static bool unwritable(const struct unpacking *unpacking, const char *path, GError **error)
{
    if (archive_errno(unpacking->writer) == ENOSPC)
        return too_large(unpacking, error);
    return fail(error, "bad_bundle",
                "The bundle's entry \"%s\" cannot be unpacked: %s. Make the archive again from one "
                "folder, as in `tar -czf bundle.tar.gz -C FOLDER .`",
                path, reason(unpacking->writer));
}

static bool check_link(const char *path, struct archive_entry *entry, GError **error)
{
    const char *hard = archive_entry_hardlink(entry);
    const char *target = hard ? hard : archive_entry_symlink(entry);
    g_autofree char *folder = hard ? g_strdup(".") : g_path_get_dirname(path);
    g_autofree char *resolved = g_build_filename(folder, target, NULL);
    if (target && !g_path_is_absolute(target) && stays_inside(resolved))
        return true;
    return fail(error, "bad_bundle",
                "The bundle's entry \"%s\" is a link to \"%s\", outside the bundle. Pack the file "
                "itself (`tar --dereference`), or make the link in `setup`.",
                path, target ? target : "");
}

static bool check_entry(struct unpacking *unpacking, struct archive_entry *entry, GError **error)
{
    if (!unpacked_count_entry(&unpacking->unpacked, "The bundle", "bad_bundle", error))
        return false;
    const char *path = archive_entry_pathname(entry);
    if (!path)
        return unreadable(unpacking, error);
    if (!stays_inside(path))
        return fail(error, "bad_bundle",
                    "The bundle's entry \"%s\" lies outside the bundle. Pack relative paths, as in "
                    "`tar -czf bundle.tar.gz -C FOLDER .`",
                    path);
    if (archive_entry_hardlink(entry) || archive_entry_filetype(entry) == AE_IFLNK)
        return check_link(path, entry, error);
    if (archive_entry_filetype(entry) != AE_IFREG && archive_entry_filetype(entry) != AE_IFDIR)
        return fail(error, "bad_bundle",
                    "The bundle's entry \"%s\" is a device, pipe or socket. Leave it out: a bundle "
                    "holds files, folders and links.",
                    path);
    return unpacked_add_size(&unpacking->unpacked, entry, unpacking->spec) ||
           too_large(unpacking, error);
}

static bool starts_a_program(const void *bytes, size_t length)
{
    return (length >= 4 && memcmp(bytes, "\177ELF", 4) == 0) ||
           (length >= 2 && memcmp(bytes, "#!", 2) == 0);
}

/*
 * Everything is the job's to read and write. Programs are made executable, since zip tools and CI
 * artifact stores often drop that bit.
 */
static void set_mode(struct archive_entry *entry, bool program)
{
    bool enter = program || archive_entry_filetype(entry) == AE_IFDIR;
    archive_entry_set_perm(entry, (archive_entry_perm(entry) & 0777) | (enter ? 0700 : 0600));
}

static bool unpack_entry(struct unpacking *unpacking, struct archive_entry *entry, GError **error)
{
    const void *block;
    size_t length;
    la_int64_t offset;
    int status = archive_read_data_block(unpacking->reader, &block, &length, &offset);
    set_mode(entry, status == ARCHIVE_OK && offset == 0 && starts_a_program(block, length));

    const char *path = archive_entry_pathname(entry);
    if (archive_write_header(unpacking->writer, entry) < ARCHIVE_WARN)
        return unwritable(unpacking, path, error);
    /* In an incremental tar, a folder has data too: a list of names. */
    bool folder = archive_entry_filetype(entry) == AE_IFDIR;
    while (status == ARCHIVE_OK) {
        if (length > 0 && !folder &&
            archive_write_data_block(unpacking->writer, block, length, offset) < 0)
            return unwritable(unpacking, path, error);
        status = archive_read_data_block(unpacking->reader, &block, &length, &offset);
    }
    if (status != ARCHIVE_EOF)
        return unreadable(unpacking, error);
    return archive_write_finish_entry(unpacking->writer) >= ARCHIVE_WARN ||
           unwritable(unpacking, path, error);
}

/* Tar writes one for a file that it is given twice, as in `tar -c data .`. */
static bool is_link_to_itself(struct archive_entry *entry)
{
    if (!archive_entry_hardlink(entry))
        return false;
    g_autofree char *path = bundle_path(archive_entry_pathname(entry));
    g_autofree char *target = bundle_path(archive_entry_hardlink(entry));
    return g_strcmp0(path, target) == 0;
}

/* NULL if it is UTF-8 already. The table spares iconv(), which would have to load a module. */
static char *from_code_page_437(const char *name)
{
    static const char upper_half[] =
        "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
        "└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
    if (!name || g_utf8_validate(name, -1, NULL))
        return NULL;
    GString *text = g_string_new(NULL);
    for (const guchar *at = (const guchar *)name; *at; at++)
        g_string_append_unichar(
            text,
            *at < 128 ? *at : g_utf8_get_char(g_utf8_offset_to_pointer(upper_half, *at - 128)));
    return g_string_free(text, FALSE);
}

/* That is the zip format's own encoding, which Windows still writes. */
static void convert_name(struct archive *reader, struct archive_entry *entry)
{
    if ((archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_ZIP)
        return;
    g_autofree char *name = from_code_page_437(archive_entry_pathname(entry));
    if (name)
        archive_entry_copy_pathname(entry, name);
}

static bool unpack_entries(struct unpacking *unpacking, GError **error)
{
    for (;;) {
        struct archive_entry *entry;
        int status = archive_read_next_header(unpacking->reader, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return unreadable(unpacking, error);
        convert_name(unpacking->reader, entry);
        if (!check_entry(unpacking, entry, error))
            return false;
        if (!is_link_to_itself(entry) && !unpack_entry(unpacking, entry, error))
            return false;
    }
}

bool bundle_unpack(int fd, const struct job_spec *spec, GError **error)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* libarchive converts names to the locale's encoding */

    /* Each is named: "all" would bring filters that run outside programs. */
    g_autoptr(archive) reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip(reader);

    g_autoptr(archive) writer = archive_write_disk_new();
    archive_write_disk_set_options(writer, ARCHIVE_EXTRACT_TIME | ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                               ARCHIVE_EXTRACT_SECURE_NODOTDOT |
                                               ARCHIVE_EXTRACT_SECURE_NOABSOLUTEPATHS);

    struct unpacking unpacking = {.reader = reader, .writer = writer, .spec = spec};
    if (archive_read_open_fd(reader, fd, READ_BYTES) != ARCHIVE_OK)
        return unreadable(&unpacking, error);
    return unpack_entries(&unpacking, error);
}
