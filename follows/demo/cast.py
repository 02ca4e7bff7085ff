"""The words that the demo's made-up people are put together from."""

from follows.accounts.users import NewUser

LEADS = (
    NewUser("Alice", bio="Gardener on weekends, bread baker on the other days."),
    NewUser("Bob", bio="I photograph trains, and sometimes catch them."),
    NewUser("Carol", bio="Cellist. Learning to sail, one capsize at a time."),
    NewUser("Morgan", bio="I help keep this place tidy.", role="moderator"),
    NewUser("Ada", bio="I run the site.", role="admin"),
)

# Each stretches a page in its own way.
UNUSUAL_NAMES = (
    "ليلى عبد الرحمن",
    "נועה ברק",
    "山田 はな",
    "Мирослава Коваль",
    "Sunny 🌻🐝",
    "Maximiliana Wolkenstein-Featherstonehaugh de la Santísima Montaña y Ríos",
)

FIRST_NAMES = """
Amara Anders Aylin Beatriz Bram Chidi Clara Dara Diego Elif Emeka Esme Farah Felix Greta Hana Hugo
Idris Imani Inês Ivo Jonas Jun Kavya Kenji Lars Leila Luca Maren Mateo Mei Nadia Niko Noor Odile
Omar Priya Quinn Rafael Renée Rosa Sanna Søren Tariq Thea Tomás Uma Viktor Wren Yara Yusuf Zoë
""".split()  # noqa: SIM905
LAST_NAMES = """
Abara Alder Bergström Brightwater Castell Dunmore Eberly Fairwind Galloway Hallam Ishikawa Jarrow
Kestrel Lindqvist Marlowe Mwangi Novák Okafor Peña Quill Rahimi Sandoval Thistle Underhill Varga
Whitlock Xiang Yilmaz Zielinski Ashgrove Birchall Calloway Delacroix Farrow Holloway Larkspur
""".split()  # noqa: SIM905

# A community, as the bios of its people.
COMMUNITIES = (
    ("Growing tomatoes on a north-facing balcony.", "Seed saver. Compost optimist.", "Ferns."),
    (
        "Film photography, mostly of fog.",
        "Street photos before breakfast.",
        "Always in a darkroom.",
    ),
    ("Second violin, first to the snacks.", "I build small synthesizers.", "Choir on Tuesdays."),
    ("Slow cyclist, long distances.", "Up hills for the view.", "Cold-water swimmer."),
    ("Databases by day, sourdough by night.", "I write compilers for fun.", "Fixer of old code."),
    ("Reading one book from every country.", "Librarian. Ask me anything.", "Poems, in pencil."),
    ("Counting birds, missing most.", "Moths are underrated.", "Usually in a rock pool."),
)

# One for each community, in the same order.
TOPICS = tuple(
    NewUser(name, bio=bio, kind="topic")
    for name, bio in (
        ("Gardening", "Seeds, soil and what ate the lettuce."),
        ("Photography", "Pictures, and how they were made."),
        ("Music", "Playing it, building it and singing along."),
        ("Outdoors", "On foot, on wheels and in the water."),
        ("Programming", "Code, old and new."),
        ("Books", "What to read next."),
        ("Wildlife", "Birds, moths and rock pools."),
    )
)

WAVE_NAMES = ("Crypto Deals", "Free Followers", "Win Prizes", "Daily Profit")
WAVE_BIO = "Message me to earn fast!!!"
