/* Says which C library it runs with, uses the parts that glibc loads late, and runs a command. */
#include <dlfcn.h>
#include <iconv.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    Dl_info library;
    dladdr(dlsym(RTLD_DEFAULT, "fputs"), &library);
    const struct passwd *user = getpwuid(1000);
    printf("%s %s %s\n", library.dli_fname, user ? user->pw_name : "nobody",
           iconv_open("KOI8-R", "UTF-8") == (iconv_t)-1 ? "no-iconv" : "iconv");
    fflush(stdout);
    quick_exit(argc > 1 && system(argv[1]) != 0);
}
