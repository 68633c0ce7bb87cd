package dev.outfall.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT = product();

  private static JavaClasses product() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    return new ClassFileImporter()
        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
        .withImportOption(location -> !location.contains("test-classes"))
        .importPackages("dev.outfall");
  }

  @Test
  void modulesUseOnlyWhatTheirArrowsAllow() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("api")
        .definedBy("dev.outfall.api..")
        .layer("language")
        .definedBy("dev.outfall.language..")
        .layer("engine")
        .definedBy("dev.outfall.engine..")
        .layer("formats")
        .definedBy("dev.outfall.formats..")
        .layer("connectors")
        .definedBy("dev.outfall.connector..")
        .layer("testkit")
        .definedBy("dev.outfall.testkit..")
        .layer("cli")
        .definedBy("dev.outfall.cli..")
        .whereLayer("api")
        .mayNotAccessAnyLayer()
        .whereLayer("language")
        .mayOnlyAccessLayers("api")
        .whereLayer("engine")
        .mayOnlyAccessLayers("api")
        .whereLayer("formats")
        .mayOnlyAccessLayers("api")
        .whereLayer("connectors")
        .mayOnlyAccessLayers("api", "formats")
        .whereLayer("testkit")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .check(PRODUCT);
  }

  @Test
  void connectorsDoNotUseEachOther() {
    slices().matching("dev.outfall.connector.(*)..").should().notDependOnEachOther().check(PRODUCT);
  }

  @Test
  void sparksInternalsStayInTheirPackages() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.outfall.engine.spark",
            "dev.outfall.connector.delta.spark",
            "dev.outfall.connector.spark.internal")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.spark.sql.catalyst..",
            "org.apache.spark.sql.execution..",
            "org.apache.spark.sql.classic..",
            "org.apache.spark.sql.internal..",
            "org.apache.spark.unsafe..")
        .check(PRODUCT);
  }
}
