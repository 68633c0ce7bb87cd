package dev.outfall.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.outfall.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT = product();

  private static JavaClasses product() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    return new ClassFileImporter()
        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
        .withImportOption(
            location ->
                Stream.of("test-classes", "-tests.jar", "dev/outfall/campaign/")
                    .noneMatch(location::contains))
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
  void theRunOfAllTestsLeavesNoModuleOut() throws IOException {
    String listed = Files.readString(Checkout.resolve("tests/pom.xml")).replaceAll("\\s", "");
    for (String parent : List.of("", "connectors")) {
      try (Stream<Path> modules = Files.list(Checkout.resolve(parent))) {
        assertThat(modules.filter(module -> Files.isDirectory(module.resolve("src/test/java"))))
            .isNotEmpty()
            .allSatisfy(
                module ->
                    assertThat(listed)
                        .contains(
                            module.getFileName()
                                + "</artifactId><version>${project.version}</version><type>test-jar"));
      }
    }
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
            "dev.outfall.formats.scan",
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
