"""The schema.org subtypes that the checks need, by the broad type that they fall under."""

_STORES = """
    Store AutoPartsStore BikeStore BookStore ClothingStore ComputerStore ConvenienceStore DepartmentStore
    ElectronicsStore Florist FurnitureStore GardenStore GroceryStore HardwareStore HobbyShop HomeGoodsStore JewelryStore
    LiquorStore MensClothingStore MobilePhoneStore MovieRentalStore MusicStore OfficeEquipmentStore OutletStore PawnShop
    PetStore ShoeStore SportingGoodsStore TireShop ToyStore WholesaleStore
"""
_LOCAL_BUSINESSES = f"""
    LocalBusiness {_STORES} AnimalShelter ArchiveOrganization ChildCare Dentist DryCleaningOrLaundry EmploymentAgency
    InternetCafe Library ProfessionalService RadioStation RealEstateAgent RecyclingCenter SelfStorage ShoppingCenter
    TelevisionStation TouristInformationCenter TravelAgency
    AutomotiveBusiness AutoBodyShop AutoDealer AutoRental AutoRepair AutoWash GasStation MotorcycleDealer
    MotorcycleRepair
    EmergencyService FireStation Hospital PoliceStation GovernmentOffice PostOffice
    EntertainmentBusiness AdultEntertainment AmusementPark ArtGallery Casino ComedyClub MovieTheater NightClub
    FinancialService AccountingService AutomatedTeller BankOrCreditUnion InsuranceAgency
    FoodEstablishment Bakery BarOrPub Brewery CafeOrCoffeeShop Distillery FastFoodRestaurant IceCreamShop Restaurant
    Winery
    HealthAndBeautyBusiness BeautySalon DaySpa HairSalon HealthClub NailSalon TattooParlor
    HomeAndConstructionBusiness Electrician GeneralContractor HVACBusiness HousePainter Locksmith MovingCompany Plumber
    RoofingContractor LegalService Attorney Notary
    LodgingBusiness BedAndBreakfast Campground Hostel Hotel Motel Resort SkiResort VacationRental
    MedicalBusiness MedicalClinic CovidTestingFacility Optician Pharmacy Physician IndividualPhysician PhysiciansOffice
    SportsActivityLocation BowlingAlley ExerciseGym GolfCourse PublicSwimmingPool SportsClub StadiumOrArena
    TennisComplex
"""
_ORGANIZATIONS = f"""
    Organization {_LOCAL_BUSINESSES} Airline Consortium Cooperative Corporation FundingScheme GovernmentOrganization
    LibrarySystem NGO NewsMediaOrganization PoliticalParty Project FundingAgency ResearchProject ResearchOrganization
    SearchRescueOrganization WorkersUnion OnlineBusiness OnlineStore OnlineMarketplace SportsOrganization SportsTeam
    EducationalOrganization CollegeOrUniversity ElementarySchool HighSchool MiddleSchool Preschool School
    MedicalOrganization DiagnosticLab VeterinaryCare PerformingGroup DanceGroup MusicGroup TheaterGroup
"""
_NEWS = """
    NewsArticle AnalysisNewsArticle AskPublicNewsArticle BackgroundNewsArticle OpinionNewsArticle ReportageNewsArticle
    ReviewNewsArticle
"""
_BLOG = "BlogPosting LiveBlogPosting"
_ARTICLES = f"""
    Article {_NEWS} {_BLOG} AdvertiserContentArticle Report SatiricalArticle ScholarlyArticle MedicalScholarlyArticle
    SocialMediaPosting DiscussionForumPosting TechArticle APIReference
"""

FAMILIES = {
    family: frozenset(members.split())
    for family, members in {
        "Article": _ARTICLES,
        "BlogPosting": _BLOG,
        "LocalBusiness": _LOCAL_BUSINESSES,
        "NewsArticle": _NEWS,
        "Organization": _ORGANIZATIONS,
        "Person": "Person Patient",
        "Product": """
            Product ProductGroup ProductModel ProductCollection IndividualProduct SomeProducts DietarySupplement Drug
            Vehicle BusOrCoach Car Motorcycle MotorizedBicycle
        """,
        "SoftwareApplication": "SoftwareApplication MobileApplication WebApplication VideoGame",
        "Store": _STORES,
    }.items()
}
