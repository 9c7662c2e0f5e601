import vizir
from tests.support.copies import GROUPS, draw_copies, names


def test_groups_and_folded_hits_are_the_same_through_every_door(fresh_pair, tmp_path):
    folder = draw_copies(tmp_path / "pictures")
    with fresh_pair() as pair:
        pair.same(lambda library: library.index(folder, "color-layout", workers=1).added)

        def duplicates(*arguments, **options):
            def call(library):
                groups = library.duplicates(*arguments, **options)
                return list(groups), groups.total, groups.notes

            return names(pair.same(call)[0])

        assert duplicates() == GROUPS
        assert ["2.png", "2-turned.jpg"] in duplicates(turned=True)
        assert duplicates(offset=1, limit=1) == duplicates(of=folder / "1.png") == GROUPS[1:]
        assert duplicates(limit=0) == duplicates(of=[]) == duplicates(offset=10**30) == []
        assert duplicates({"folder": folder / "small"}) == [GROUPS[0][2:]]
        assert len(pair.search(folder / "0.png", fold_copies=True)[0].copies) == 2
        assert pair.same_error(lambda library: library.duplicates(limit=-1)) is vizir.InvalidArgumentError
        pair.remove(folder / "1.png")
        assert duplicates() == GROUPS[:1]
