"""A mesh of real processes: `with Mesh(tmp_path, peers=3) as mesh`, then `vizir.open(mesh.address)`."""

from vizir_services.local.mesh import Mesh

__all__ = ["Mesh"]
