#include "views/menu.h"

namespace shmemtune {

Document menu_document() {
    Document document;
    document.paragraph(
        "shmemtune finds the right settings for an NVSHMEM job. What do you want to do?");
    document.table({{"To", "Run"},
                    {{"get one report and one block of exports", "shmemtune advise [EVIDENCE...]"},
                     {"choose the remote transport", "shmemtune transport [EVIDENCE...]"},
                     {"map NICs to PEs", "shmemtune nics [EVIDENCE...]"},
                     {"give each rank its own NICs at launch", "shmemtune exec -- PROGRAM..."},
                     {"see or save what is known of a node", "shmemtune probe [--save FILE]"}}});
    document.paragraph(
        "EVIDENCE is any files or folders that hold the output of `nvidia-smi topo -m`, "
        "`ibv_devinfo` and the like. "
        "With none, the machine that you are on is probed. `shmemtune COMMAND --help` lists the "
        "flags.");
    return document;
}

}  // namespace shmemtune
